// Prevents double submission: a second tap could otherwise activate the next turn's button. After a submit, all POST
// forms are blocked for COOLDOWN_MS, and the submitted form until its request finishes.
import { $$, on, onPageUpdate } from "./dom.js";

const COOLDOWN_MS = 350;
const POST_FORMS = "form[method=post], form[hx-post]";
const pendingForms = new Set();
let isInCooldown = false;

const isFormBlocked = (form) => form?.matches(POST_FORMS) && (isInCooldown || pendingForms.has(form));

/** Set aria-disabled on the buttons of blocked forms. Buttons that the server disabled are not modified. */
function updateButtonStates() {
  for (const button of $$("button")) {
    const isBlocked = isFormBlocked(button.form);
    if (isBlocked && button.getAttribute("aria-disabled") !== "true") {
      button.setAttribute("aria-disabled", "true");
      button.setAttribute("data-resting", "");
    } else if (!isBlocked && button.hasAttribute("data-resting")) {
      button.removeAttribute("aria-disabled");
      button.removeAttribute("data-resting");
    }
  }
}

function cancelEvent(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function startCooldown() {
  isInCooldown = true;
  updateButtonStates();
  setTimeout(() => {
    isInCooldown = false;
    updateButtonStates();
  }, COOLDOWN_MS);
}

on("click", (event) => {
  if (isFormBlocked(event.target.closest("button")?.form)) cancelEvent(event);
}, { capture: true });
on("submit", (event) => {
  if (isFormBlocked(event.target)) cancelEvent(event);
  else if (event.target.matches(POST_FORMS)) startCooldown();
}, { capture: true });

on("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.sourceEvent?.type === "submit") pendingForms.add(ctx.sourceElement);
});
on("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.sourceEvent?.type === "submit") pendingForms.delete(ctx.sourceElement);
  updateButtonStates();
});
onPageUpdate(updateButtonStates);
