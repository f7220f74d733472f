// Programmatic field input and maxlength validation. Overlong text is not truncated, but blocks submission.
import { $$, on, onPageUpdate } from "./dom.js";
import { showHint } from "./requests.js";

const dispatchInputEvent = (field) => field.dispatchEvent(new Event("input", { bubbles: true }));

/** Set `field.value` to `text` and dispatch an input event. */
export function type(field, text) {
  field.value = text;
  dispatchInputEvent(field);
}

/** Set `field.checked` on a radio button or checkbox and dispatch an input event. */
export function check(field, checked = true) {
  field.checked = checked;
  dispatchInputEvent(field);
}

function validateLength(field) {
  const length = field.value.length;
  const errorMessage = `This has ${length} characters, and the limit is ${field.maxLength}. Please shorten it.`;
  field.setCustomValidity(length > field.maxLength ? errorMessage : "");
}

on("input", ({ target, isTrusted }) => {
  if (!target.matches("[maxlength]")) return;
  validateLength(target);
  if (!isTrusted && target.validity.customError) target.reportValidity();
});
onPageUpdate(() => $$("[maxlength]").forEach(validateLength));

// Browsers silently truncate a paste at maxlength, so insert overlong text manually.
on("paste", (event) => {
  const field = event.target;
  if (!field.matches?.("[maxlength]")) return;
  const text = event.clipboardData.getData("text/plain");
  const unselectedLength = field.value.length - (field.selectionEnd - field.selectionStart);
  if (unselectedLength + text.length <= field.maxLength) return;
  event.preventDefault();
  field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  dispatchInputEvent(field);
});

// Browsers show no validation message for a hidden field, so show it as a hint.
on("invalid", ({ target }) => {
  target.closest("details")?.setAttribute("open", "");
  if (target.offsetParent) return;
  const label = target.labels?.[0]?.firstChild.textContent.trim() ?? target.name;
  showHint(`${label}: ${target.validationMessage}`);
}, { capture: true });
