// Regions whose content is fetched after the page. A [data-retry] element shows that its request failed, in place of
// outdated content, and repeats it on a "retry" trigger. With data-retry="once", it stops after the first success.
import { on } from "./dom.js";
import { isTransientFailure, RETRY_DELAY_MS, showHint } from "./requests.js";

const loadedSources = new WeakSet();
const latestRequests = new WeakMap();
const retryTimers = new WeakMap();

on("htmx:before:request", (event) => {
  const { ctx } = event.detail;
  const source = ctx.sourceElement;
  if (!source.matches("[data-retry]")) return;
  if (loadedSources.has(source)) event.preventDefault();
  else latestRequests.set(source, ctx);
  clearTimeout(retryTimers.get(source));
});

on("htmx:finally:request", ({ detail: { ctx } }) => {
  const source = ctx.sourceElement;
  if (latestRequests.get(source) !== ctx) return; // A later request aborted this one.
  if (isTransientFailure(ctx)) {
    showHint("This could not be loaded. Trying again…", ctx.target);
    retryTimers.set(source, setTimeout(() => htmx.trigger(source, "retry"), RETRY_DELAY_MS));
  } else if (source.dataset.retry === "once") {
    loadedSources.add(source);
  }
});
