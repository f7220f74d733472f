// Polled regions (hx-trigger="every …"): while polls fail, keep the last content and show the #offline banner.
import { $, on } from "./dom.js";

const STALE_AFTER_MS = 5000;
const REQUEST_TIMEOUT_MS = 10000;
let staleTimer;

const isPoll = (ctx) => ctx.sourceElement.matches("[hx-trigger^=every]");

// A timer, and not htmx:error, detects the failure, since a dead network leaves requests pending with no error.
on("htmx:config:request", ({ detail: { ctx } }) => {
  if (!isPoll(ctx)) return;
  ctx.request.timeout = REQUEST_TIMEOUT_MS;
  staleTimer ??= setTimeout(() => {
    $("#offline").hidden = false;
  }, STALE_AFTER_MS);
});

on("htmx:after:request", (event) => {
  const { ctx } = event.detail;
  if (!isPoll(ctx)) return;
  if (ctx.response.status >= 500) {
    event.preventDefault(); // Do not swap in a proxy's error page.
    return;
  }
  clearTimeout(staleTimer);
  staleTimer = undefined;
  $("#offline").hidden = true;
});
