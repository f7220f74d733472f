// Fetches the hypothesis's evaluation against previous plays, and highlights the mispredicted ones.
import { $, $$, on, onPageUpdate, type } from "../site/live.js";

const DEBOUNCE_MS = 250;
let isFetching, needsRefetch, debounceTimer;
let previewedTurn;
/** The generated code last copied to #rule. Any other value is user input, and is never overwritten. */
let copiedCode = "";

function markWrongPlays() {
  const previewData = $("#preview [data-written]")?.dataset;
  const turns = previewData?.wrongTurns.split(" ") ?? [];
  const examples = previewData?.wrongExamples.split(" ") ?? [];
  for (const card of $$("#line [data-turn]")) card.classList.toggle("wrong", turns.includes(card.dataset.turn));
  $$("#counterexamples li").forEach((example, index) => {
    example.classList.toggle("wrong", examples.includes(String(index + 1)));
  });
}

/** Remove the stale preview and its highlights. */
function clearPreview() {
  $("#preview")?.replaceChildren();
  markWrongPlays();
}

/** Fetch the preview with at most one request in flight. Refetch if the hypothesis changed during the request. */
async function fetchPreview() {
  needsRefetch = true;
  if (isFetching) return;
  isFetching = true;
  while (needsRefetch && $("#hypothesis")) {
    needsRefetch = false;
    const form = $("#hypothesis");
    const values = Object.fromEntries(new FormData(form));
    await htmx.ajax("POST", form.dataset.aid, { source: "#preview", target: "#preview", swap: "innerHTML", values });
    if (needsRefetch || debounceTimer) clearPreview();
  }
  isFetching = false;
}

function copyGeneratedCode() {
  const generatedCode = $("#preview [data-written]")?.dataset.written;
  if (!generatedCode || !["", copiedCode].includes($("#rule").value)) return;
  copiedCode = generatedCode;
  type($("#rule"), generatedCode);
}

on("input", ({ target }) => {
  if (!target.closest("#hypothesis")) return;
  if (target.name === "mode" && target.value === "code") copyGeneratedCode();
  clearPreview();
  clearTimeout(debounceTimer);
  debounceTimer = setTimeout(() => {
    debounceTimer = undefined;
    fetchPreview();
  }, target.id === "rule" ? DEBOUNCE_MS : 0);
});

onPageUpdate(() => {
  const turn = $("#hypothesis") && `${$("#turn").value} ${$("#hypothesis").dataset.aid}`;
  if (turn && turn !== previewedTurn) {
    clearPreview();
    fetchPreview();
  }
  previewedTurn = turn;
  markWrongPlays();
});
