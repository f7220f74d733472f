// The strip builder: four slots, filled from a palette or by typing.
import { $, on, onClick, onPageUpdate, type } from "../site/live.js";

const getStripField = () => $(".builder [name=experiment]");

/** Return the builder's current, possibly incomplete, strip. */
export const getCurrentStrip = () => getStripField()?.value ?? "";

/** Append a token of `colour`, or remove the last token if `colour` is empty. */
export function addToken(colour) {
  if (getStripField()) type(getStripField(), colour ? getCurrentStrip() + colour : getCurrentStrip().slice(0, -1));
}

/** Return `key` in upper case if it is ASCII alphanumeric. Otherwise use the physical `code`, for non-Latin layouts. */
export function getKeyName({ key = "", code = "" }) {
  return (/^[a-z0-9]+$/i.test(key) ? key : code.replace(/^(Key|Digit)/, "")).toUpperCase();
}

function renderSlots() {
  if (!getStripField()) return;
  const slots = [...$("#slots").children];
  const strip = getCurrentStrip().toUpperCase().replace(/[^RBGY]/g, "").slice(0, slots.length);
  if (strip !== getCurrentStrip()) getStripField().value = strip;
  slots.forEach((slot, index) => {
    slot.className = strip[index] ?? "";
    slot.textContent = strip[index] ?? "";
  });
}

onClick("[data-token]", (button) => addToken(button.dataset.token));
on("input", renderSlots);
onPageUpdate(renderSlots);
