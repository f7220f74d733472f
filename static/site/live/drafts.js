// Persists [data-draft] fields in localStorage until they are submitted successfully or DRAFT_TTL_MS passes. The key
// includes the user, the URL path and the attribute's value: data-draft="7" is for turn 7. Every field except a radio
// button needs an id.
import { $$, on, onPageUpdate } from "./dom.js";

const KEY_PREFIX = "draft ";
const DRAFT_TTL_MS = 2 * 24 * 3600 * 1000;

const isDraftField = (node) => node.matches?.("[data-draft]");

function getStorageKey(field) {
  const name = field.type === "radio" ? field.name : field.id;
  return KEY_PREFIX + JSON.stringify([document.body.dataset.user, location.pathname, field.dataset.draft, name]);
}

const loadDraft = (key) => JSON.parse(localStorage.getItem(key));
const getRadioId = (radio) => radio.id || radio.value;

function getFieldValue(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.type === "radio") return field.checked ? getRadioId(field) : null;
  return field.value;
}

function restoreDraft(field) {
  const draft = loadDraft(getStorageKey(field));
  if (!draft) return;
  if (field.type === "checkbox") field.checked = draft.value;
  else if (field.type === "radio") field.checked = getRadioId(field) === draft.value;
  else if (field.value !== draft.value) field.value = draft.value;
}

on("input", ({ target }) => {
  if (!isDraftField(target)) return;
  localStorage.setItem(getStorageKey(target), JSON.stringify({ value: getFieldValue(target), savedAt: Date.now() }));
}, { capture: true });
onPageUpdate(() => $$("[data-draft]").forEach(restoreDraft));

// A swap may replace the fields before the response arrives, so record the submitted drafts in `ctx.drafts`.
on("htmx:config:request", ({ detail: { ctx } }) => {
  if (ctx.sourceEvent?.type !== "submit") return;
  const keys = [...ctx.sourceElement.elements].filter(isDraftField).map(getStorageKey);
  ctx.drafts = new Map(keys.map((key) => [key, localStorage.getItem(key)]));
});
on("htmx:after:request", ({ detail: { ctx } }) => {
  if (!ctx.drafts || !ctx.response.raw.ok) return;
  for (const [key, submittedDraft] of ctx.drafts) {
    if (localStorage.getItem(key) === submittedDraft) localStorage.removeItem(key);
  }
});

htmx.registerExtension("drafts", {
  htmx_before_morph_node(field, { newNode }) {
    if (!isDraftField(field)) return;
    if (!isDraftField(newNode) || getStorageKey(field) !== getStorageKey(newNode)) {
      // The element is being reused for another turn.
      field.value = newNode.value;
      field.checked = newNode.checked;
    } else if (loadDraft(getStorageKey(field)) && !field.matches("[type=radio], [type=checkbox]")) {
      // When both nodes have the same defaultValue, htmx preserves the value and the caret position.
      field.defaultValue = field.value;
      newNode.defaultValue = field.value;
    }
  },
});

for (const key of Object.keys(localStorage)) {
  if (key.startsWith(KEY_PREFIX) && Date.now() - loadDraft(key).savedAt > DRAFT_TTL_MS) localStorage.removeItem(key);
}
