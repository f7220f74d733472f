// Rule editor: checks the selected rule against the evidence, fills in test answers, and sets the claim.
import { $, check, on, onClick, onPageUpdate } from "../site/live.js";
import { setAllAnswers } from "./answers.js";
import { markCounterexamples } from "./board.js";
import { readRule } from "./chips.js";
import { getDisplayedStep, toggleRuleEditor } from "./steps.js";

const RETRY_DELAY_MS = 1500;
const getSelectedRule = () => readRule($("#rule-form .chips"));
let isFetching = false;
let requestedUrl;

/** Return the check result element, or null if it is for a different rule, turn or seat. */
function getCurrentCheckResult() {
  const result = $("#check data");
  const isSameSeat = requestedUrl === $("#check")?.dataset.url; // A replay can change seats.
  const isCurrent = isSameSeat && result?.value === getSelectedRule().name && result.dataset.turn === $("#turn").value;
  return isCurrent ? result : null;
}

/** Fetch the check result for rule `name`. At most one request is in flight, and failures are retried. */
async function fetchCheckResult(name) {
  if (isFetching) return;
  isFetching = true;
  const container = $("#check");
  container.replaceChildren();
  requestedUrl = container.dataset.url;
  try {
    const response = await fetch(`${requestedUrl}&${new URLSearchParams({ rule: name })}`);
    if (response.ok) container.innerHTML = await response.text();
  } catch {
    // connection.js reports network failures.
  }
  const isStillSelected = $("#rule-form") && getSelectedRule().name === name;
  if (isStillSelected && !getCurrentCheckResult()) await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS));
  isFetching = false;
  renderRuleCheck();
}

function renderRuleCheck() {
  if (!$("#rule-form")) return;
  const { name, words } = getSelectedRule();
  const result = getCurrentCheckResult();
  if (name && !result && $("#check")) fetchCheckResult(name);

  const counterexamples = result?.dataset.against.split(" ").filter(Boolean) ?? [];
  const summary = result?.textContent.trim() ?? "";
  markCounterexamples(counterexamples);
  $("#rule-words").textContent = name ? words : "Got an idea? Try it here";
  if ($("#fit").textContent !== summary) $("#fit").textContent = summary;
  $("#fit").classList.toggle("against", summary.startsWith("✗"));
  if ($("#fill")) $("#fill").disabled = !result;

  const claim = $("[name=claim]");
  if (claim) claim.value = name;
  if (claim?.checked && !name) check(claim, false);
}

onClick("#rule-open", () => toggleRuleEditor(getDisplayedStep() !== "rule"));
onClick("#rule-done", () => toggleRuleEditor(false));
onClick("#fill", () => setAllAnswers(getCurrentCheckResult().dataset.answers.split(" ")));
onClick("[name=claim]", (claim, event) => {
  const isIncomplete = !getSelectedRule().name;
  if (isIncomplete) event.preventDefault();
  toggleRuleEditor(isIncomplete);
});
on("rulechange", renderRuleCheck);
onPageUpdate(renderRuleCheck);
