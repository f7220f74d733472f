// Request handling: CSRF tokens, cancellation of replaced requests, and failure hints.
import { $, $$, on, onClick, onPageUpdate } from "./dom.js";

const HINT_CONTAINERS = "#hint, #trouble";
export const RETRY_DELAY_MS = 3000;

/** Return whether a finished request is retryable: it had no complete response, a 429 or a 5xx. */
export const isTransientFailure = ({ text, response }) =>
  text === undefined || response.status === 429 || response.status >= 500;

// Read the CSRF token from the cookie. Frames are shared among viewers, so their forms have no token, and signing in
// from another tab invalidates a rendered one.
const getCsrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1];

on("htmx:config:request", ({ detail }) => {
  detail.ctx.request.headers["X-CSRFToken"] = getCsrfToken() ?? "";
});
on("formdata", ({ target, formData }) => {
  if (target.matches("[method=post]") && getCsrfToken()) formData.set("csrfmiddlewaretoken", getCsrfToken());
}, { capture: true });

// With hx-sync="this:replace", htmx loses track of the current request when an aborted one finishes, and then fails
// to abort it. The server would keep working on it, and its stale response would be swapped in.
const latestRequests = new WeakMap();
on("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.queueStrategy !== "replace") return;
  const previous = latestRequests.get(ctx.sourceElement);
  latestRequests.set(ctx.sourceElement, ctx);
  if (!previous) return;
  previous.isReplaced = true;
  previous.request.abort();
});

/** Show `text` in `container`, by default the element that displays move errors. Return the hint element. */
export function showHint(text, container = $("#hint") ?? $("#trouble")) {
  const hint = document.createElement("p");
  hint.className = "hint";
  hint.textContent = text;
  container?.replaceChildren(hint);
  return hint;
}

/** The hint for the last request that had no response, and that request's context. */
let failedRequest;

/** Return a key for the pending move. It changes when the move is accepted or the turn ends. */
const getPendingMove = () => `${$("#turn")?.value} ${Boolean($("[data-your-move]"))}`;
const isMove = (ctx) => ctx.sourceElement.id === "move-form";
const isMoveResolved = (ctx) => isMove(ctx) && ctx.pendingMove !== getPendingMove();

function clearFailureHint() {
  failedRequest?.hint.remove();
  failedRequest = undefined;
}

on("htmx:before:request", ({ detail: { ctx } }) => {
  if (!ctx.target?.matches(HINT_CONTAINERS)) return;
  ctx.pendingMove = getPendingMove();
  for (const container of $$(HINT_CONTAINERS)) container.replaceChildren();
});
on("htmx:error", ({ detail: { ctx } }) => {
  // The server may have processed a move whose response was lost. If so, the socket delivers the update.
  if (!ctx?.target?.matches(HINT_CONTAINERS) || ctx.response || ctx.isReplaced || isMoveResolved(ctx)) return;
  failedRequest = {
    ctx,
    hint: showHint("The site did not answer. Check your connection, then try again.", ctx.target),
  };
});
on("htmx:after:ws:connection", clearFailureHint);
addEventListener("online", clearFailureHint);

onPageUpdate(() => {
  // A rival's move or a saved draft also updates the page, and must not hide that this player's move is still unsent.
  if (failedRequest && (!isMove(failedRequest.ctx) || isMoveResolved(failedRequest.ctx))) clearFailureHint();
  if (!$("[data-paused]")) $(".hint[data-code=paused]")?.remove();
});
onClick("#trouble", (container) => container.replaceChildren());
