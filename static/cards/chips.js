// Hypothesis builder. Each sentence slot is backed by a hidden field, from which the UI is rendered. The fields are
// submitted with each play, and the server generates the code.
import { $, $$, on, onClick, onPageUpdate, type } from "../site/live.js";

/** The slot whose palette is visible, and the selected chip group's heading. */
let activeSlot, activeHeading;
let renderedBuilder;

const getActiveSentence = () => $(`.sentence[data-form="${$("[name=form]:checked")?.value}"]`) ?? $(".sentence");
const getSlots = () => [...getActiveSentence().querySelectorAll(".slot")];
const getField = (slot) => document.getElementById(slot.dataset.field);
const getPalette = (slot) => document.getElementById(`palette-${slot.dataset.palette}`);
const getChips = (slot) => [...getPalette(slot).querySelectorAll(".choices button")];
const getSelectedChip = (slot) => getChips(slot).find((chip) => chip.value === getField(slot).value);

function renderBuilder() {
  for (const sentence of $$(".sentence")) sentence.hidden = sentence !== getActiveSentence();
  for (const slot of getSlots()) {
    slot.textContent = getSelectedChip(slot)?.title ?? "choose…";
    slot.classList.toggle("filled", Boolean(getSelectedChip(slot)));
    slot.ariaExpanded = slot === activeSlot;
  }
  getActiveSentence().querySelector(".clear").hidden = !getSlots().some(getSelectedChip);
  for (const palette of $$(".palette")) palette.hidden = !activeSlot || palette !== getPalette(activeSlot);
  if (!activeSlot) return;
  const selectedChip = getSelectedChip(activeSlot);
  for (const chip of getChips(activeSlot)) chip.ariaPressed = chip === selectedChip;
  for (const heading of $$("[data-heading]")) heading.ariaPressed = heading.dataset.heading === activeHeading;
  for (const group of $$("[data-group]")) group.hidden = group.dataset.group !== activeHeading;
}

function activateSlot(slot) {
  activeSlot = slot;
  if (slot) activeHeading = (getSelectedChip(slot) ?? getChips(slot)[0]).parentElement.dataset.group;
  renderBuilder();
}

/** Activate the first empty slot. A sentence's only slot stays active, so that changing it takes one tap. */
function activateNextSlot() {
  const slots = getSlots();
  activateSlot(slots.length === 1 ? slots[0] : slots.find((slot) => !getSelectedChip(slot)));
}

onClick(".slot", (slot) => {
  activateSlot(slot === activeSlot ? undefined : slot);
  if (activeSlot) getPalette(activeSlot).scrollIntoView({ block: "nearest" });
});
onClick("[data-heading]", (heading) => {
  activeHeading = heading.dataset.heading;
  renderBuilder();
});
onClick(".choices button", (chip) => {
  const slot = activeSlot;
  type(getField(slot), chip.value);
  activateNextSlot();
  const nextSlot = activeSlot ?? slot;
  if (getSlots().length > 1) nextSlot.focus({ preventScroll: true });
});
onClick(".sentence .clear", () => {
  for (const slot of getSlots()) type(getField(slot), "");
  activateNextSlot();
  activeSlot.focus({ preventScroll: true });
});
on("change", ({ target }) => {
  if (target.matches("#choices [name=form]")) activateNextSlot();
});

onPageUpdate(() => {
  const builder = $("#choices");
  if (builder && builder === renderedBuilder) renderBuilder();
  else if (builder) activateNextSlot();
  renderedBuilder = builder;
});
