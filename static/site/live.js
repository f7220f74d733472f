// Entry point for every page. Game scripts import the shared helpers from this module.
import "./live/requests.js";
import "./live/submit_guard.js";
import "./live/drafts.js";
import "./live/fields.js";
import "./live/clocks.js";
import "./live/table.js";
import "./live/sheets.js";
import "./live/clipboard.js";
import "./live/redirects.js";
import "./live/connection.js";
import "./live/polling.js";
import "./live/loading.js";

export { $, $$, on, onClick, onPageUpdate } from "./live/dom.js";
export { check, type } from "./live/fields.js";
export { showHint } from "./live/requests.js";
export { closeSheet, getOpenSheet } from "./live/sheets.js";

// The body has hx-ignore so that htmx initializes only after its extension and these listeners are registered.
document.body.removeAttribute("hx-ignore");
htmx.process(document.body);
