// WebSocket state: shows the #offline banner on disconnection, and reconnects stale sockets.
import { $, on } from "./dom.js";

const MIN_REJECTION_CLOSE_CODE = 4000;
const STALE_CLOSE_CODE = 3000;
const MAX_HIDDEN_MS = 10000;
let connection;
let isRejected = false;
let hiddenAt;

function toggleOfflineBanner(isOffline) {
  $("#offline").hidden = !isOffline;
}

on("htmx:before:ws:connection", ({ detail }) => {
  connection = detail.connection;
  connection.cancelled = isRejected;
});
on("htmx:after:ws:message", () => toggleOfflineBanner(false));
on("htmx:ws:close", ({ detail }) => {
  isRejected ||= detail.code >= MIN_REJECTION_CLOSE_CODE;
  if (detail.code !== STALE_CLOSE_CODE) toggleOfflineBanner(!isRejected);
});
addEventListener("offline", () => {
  if (connection) toggleOfflineBanner(true);
});

/** Dispatch a synthetic close event so that htmx reconnects. Browsers can take minutes to detect a dead socket. */
function reconnectSocket() {
  connection?.socket?.dispatchEvent(new CloseEvent("close", { code: STALE_CLOSE_CODE }));
}

addEventListener("online", reconnectSocket);
// A page hidden for over MAX_HIDDEN_MS may resume with a half-open socket.
on("visibilitychange", () => {
  if (document.hidden) hiddenAt = Date.now();
  else if (Date.now() - hiddenAt > MAX_HIDDEN_MS) reconnectSocket();
});
