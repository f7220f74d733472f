// Team chat. A message that arrives off screen is also shown in #unread until the chat becomes visible.
import { $, $$, on, onClick, onPageUpdate, type } from "../site/live.js";

let messageCount;
/** The last sent message that is not yet acknowledged: its `text` and its idempotency `key`. */
let pendingMessage;

const createIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Return whether the last message is in the viewport and not covered by the hand. */
function isLastMessageVisible() {
  const { left, bottom } = $("#chat li:last-child").getBoundingClientRect();
  return Boolean(document.elementFromPoint(left + 4, bottom - 4)?.closest("#chat"));
}

const getMessageText = (message) => message.lastChild.textContent.trim();

function showUnreadBanner(message) {
  $("#unread").replaceChildren(...message.cloneNode(true).childNodes);
  $("#unread").className = message.className;
  $("#unread").hidden = false;
}

onPageUpdate(() => {
  const messages = $$("#chat li");
  if (messages.length === messageCount) return;
  const newMessages = messageCount === undefined ? [] : messages.slice(messageCount);
  messageCount = messages.length;
  const log = $(".team [role=log]");
  log?.scrollTo(0, log.scrollHeight);

  const seat = $("#live:not(.replaying) #seat-table")?.dataset.seat;
  const incomingMessage = newMessages.findLast((message) => message.dataset.seat !== seat);
  // The POST response can be lost, so also clear the input when its text appears in the chat.
  const inputText = $("#message")?.value.trim();
  const ownTexts = newMessages.filter((message) => message.dataset.seat === seat).map(getMessageText);
  if (ownTexts.includes(pendingMessage?.text.trim())) pendingMessage = undefined;
  if (ownTexts.includes(inputText)) type($("#message"), "");
  if (seat && incomingMessage && !isLastMessageVisible()) showUnreadBanner(incomingMessage);
});

on("scroll", () => {
  if ($("#unread:not([hidden])") && isLastMessageVisible()) $("#unread").hidden = true;
});
onClick("#unread", (banner) => {
  banner.hidden = true;
  ($("#say") ?? $("#chat")).scrollIntoView({ block: "center" });
});

on("htmx:config:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.id !== "say") return;
  const text = ctx.request.body.get("message");
  if (pendingMessage?.text !== text) pendingMessage = { text, key: createIdempotencyKey() };
  ctx.request.body.set("idempotency_key", pendingMessage.key);
});
on("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.id !== "say" || !ctx.response.raw.ok) return;
  if (ctx.request.body.get("idempotency_key") === pendingMessage?.key) pendingMessage = undefined;
  if (ctx.request.body.get("message") === $("#message")?.value) $("#message").value = "";
});
