// Evidence board: card sizing, scrolling to new cards, and counterexample highlighting.
import { $$, onPageUpdate } from "../site/live.js";

const cardCounts = new WeakMap();
const isOverflowing = (column) => column.scrollHeight > column.clientHeight;

/** Increase the density of `board` until its cards fit. A column that still overflows gets two cards per row. */
function fitCards(board) {
  const columns = [...board.querySelectorAll("ul")];
  const scrollOffsets = columns.map((column) => column.scrollTop);
  for (const density of ["", "compact", "tight"]) {
    for (const column of columns) column.className = density;
    if (!columns.some(isOverflowing)) break;
  }
  for (const column of columns.filter(isOverflowing)) column.className = "crowded";
  columns.forEach((column, index) => column.scrollTo(0, scrollOffsets[index]));
}

const scrollToBottom = (column) => column.scrollTo(0, column.scrollHeight);

const resizeObserver = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    fitCards(target.closest(".evidence"));
    scrollToBottom(target);
  }
});
onPageUpdate(() => {
  $$(".evidence").forEach(fitCards);
  for (const column of $$(".evidence ul")) {
    if (column.children.length > cardCounts.get(column)) scrollToBottom(column);
    cardCounts.set(column, column.children.length);
    resizeObserver.observe(column);
  }
});

/** Highlight exactly the cards whose strip is in `strips`. */
export function markCounterexamples(strips) {
  for (const card of $$("#evidence .fact")) card.classList.toggle("against", strips.includes(card.dataset.strip));
}
