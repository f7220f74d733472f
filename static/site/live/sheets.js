// Sheets: a [data-sheet] overlays the page while it has data-open, and a button with data-toggles="<sheet id>" toggles
// it. The Popover API is not used because it requires iOS 17.
import { $, on, onClick } from "./dom.js";

let opener;

/** Return the open sheet element, or null. */
export const getOpenSheet = () => $("[data-sheet][data-open]");

export function closeSheet() {
  const sheet = getOpenSheet();
  if (!sheet) return;
  if (sheet.contains(document.activeElement)) opener.focus({ preventScroll: true });
  sheet.removeAttribute("data-open");
}

onClick("[data-toggles]", (button) => {
  const sheet = document.getElementById(button.dataset.toggles);
  const wasOpen = sheet === getOpenSheet();
  closeSheet();
  if (wasOpen) return;
  opener = button;
  sheet.setAttribute("data-open", "");
  sheet.focus({ preventScroll: true });
});
on("pointerdown", ({ target }) => {
  if (!target.closest("[data-open], [data-toggles]")) closeSheet();
});
// Listen on window, which receives the event last, so that game key handlers see the open sheet and ignore Escape.
addEventListener("keydown", ({ key }) => {
  if (key === "Escape") closeSheet();
});
