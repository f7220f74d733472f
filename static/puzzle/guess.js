// Guess editor: checks the selected rule against the board, and loads a rule from the hint.
import { $, $$, check, closeSheet, on, onClick, onPageUpdate } from "../site/live.js";
import { markCounterexamples } from "../strips/board.js";
import { readRule, writeRule } from "../strips/chips.js";

let lastRequestKey;

/** Fetch the counterexamples to rule `name`. Discard the response if `requestKey` is stale. */
async function fetchCheckResult(requestKey, name) {
  const container = $("#check");
  try {
    const response = await fetch(`${container.dataset.url}?${new URLSearchParams({ rule: name })}`);
    const html = await response.text();
    if (response.ok && lastRequestKey === requestKey) container.innerHTML = html;
  } catch {
    return; // The check is optional. Submitting a move reports network failures.
  }
  renderGuessCheck();
}

function renderGuessCheck() {
  if (!$("#check")) return;
  const { name } = readRule($(".chips"));
  const requestKey = `${$("#turn").value} ${name}`;
  if (requestKey !== lastRequestKey) {
    lastRequestKey = requestKey;
    $("#check").replaceChildren();
    if (name) fetchCheckResult(requestKey, name);
  }
  const counterexamples = $("[value=guess]").checked && $("#check data")?.dataset.against;
  markCounterexamples(counterexamples ? counterexamples.split(" ") : []);
}

onClick("[data-rule]", (button) => {
  writeRule($(".chips"), button.dataset.rule);
  check($("[value=guess]"));
  closeSheet();
});
// A move clears the form's drafts but not its selected chips. Save them all again so that a reload restores the rule.
on("rulechange", () => $$(".chips :checked").forEach((chip) => check(chip)));
on("input", () => {
  $("#hint")?.replaceChildren();
  renderGuessCheck();
});
onPageUpdate(renderGuessCheck);
