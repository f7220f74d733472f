// Turn steps. The displayed step is stored in the root element's data-step, which the style sheets select on.
import { $, $$, check, on, onClick, onPageUpdate } from "../site/live.js";

const DOUBLE_TAP_MS = 350;
const root = document.documentElement;
let isRuleEditorOpen = false;
let renderedStepKey = "";
let cooldownTimer;

export const getDisplayedStep = () => root.dataset.step;

function computeStep() {
  if ($(".seen:not(:checked)")) return "reveal";
  if (isRuleEditorOpen && $("#rule-form")) return "rule";
  return $(".disclose") && !$("[name=publish]:checked") ? "disclose" : "act";
}

/** Focus the container of the displayed step. */
export function focusStep() {
  const selector = { reveal: "#reveal .unveil", rule: "#rule-form" } [getDisplayedStep()] ?? "#move-form";
  $(selector)?.focus({ preventScroll: true });
}

/** Ignore taps for DOUBLE_TAP_MS, so that a double tap cannot activate a control in the new step. */
function startCooldown() {
  root.classList.add("settling");
  clearTimeout(cooldownTimer);
  cooldownTimer = setTimeout(() => root.classList.remove("settling"), DOUBLE_TAP_MS);
}

/** Mark the pending card as being published. Other players see it only when the turn ends. */
function renderPendingPublication() {
  const card = $("#evidence [data-pending]");
  const choice = $("[name=publish][value=true]");
  if (!card || !choice) return;
  card.classList.toggle("publishing", choice.checked);
  card.querySelector("small").textContent = choice.checked ? "publishing" : "private";
}

function renderStep() {
  if (!$(".play")) return;
  root.dataset.step = computeStep();
  renderPendingPublication();
  $("#rule-open")?.setAttribute("aria-expanded", getDisplayedStep() === "rule");
  const stepKey = `${$("#turn").value} ${getDisplayedStep()}`;
  if (renderedStepKey && stepKey !== renderedStepKey && $("#move:enabled")) {
    startCooldown();
    if (document.activeElement.matches("body, .desk *")) focusStep();
  }
  renderedStepKey = stepKey;
}

/** Show the rule editor instead of the move form if `isOpen`, and hide it otherwise. */
export function toggleRuleEditor(isOpen) {
  isRuleEditorOpen = isOpen;
  renderStep();
}

onClick("[data-publish]", (button) => check($(`[name=publish][value=${button.dataset.publish}]`)));
onClick("#undecide", () => $$("[name=publish]:checked").forEach((choice) => check(choice, false)));
onClick("#carry-on", () => {
  isRuleEditorOpen = false;
  check($(".seen"));
});
on("input", renderStep);
onPageUpdate(renderStep);

// With a turn clock, send the draft move to the server, which submits it on timeout.
on("input", ({ target }) => {
  if (target.closest(".play") && $("[role=timer]")) $("#draft")?.dispatchEvent(new Event("entered"));
});
