// Redirects a student to their table when the teacher starts a game.
import { $, onPageUpdate } from "./dom.js";

// A data-follow link that is present at page load does not cause a redirect, so earlier pages can be revisited.
let followedUrl = $("[data-follow]")?.href;
let tableUrl;

onPageUpdate(() => {
  const url = $("[data-follow]")?.href;
  if (url && url !== followedUrl) {
    followedUrl = url;
    location.assign(url);
  }
});

// A data-becomes link gives the URL of the table that the socket is about to stream. The first one only updates the
// URL. A later one causes a page load, because game scripts keep per-game state.
onPageUpdate(() => {
  const url = $("[data-becomes]")?.href;
  if (!url || url === tableUrl) return;
  if (tableUrl) location.assign(url);
  else history.replaceState(null, "", url);
  tableUrl = url;
});
