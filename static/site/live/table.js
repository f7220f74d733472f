// Behaviour shared by all table pages: the document title, first-game coaching, and focus when the game ends.
import { $, on, onClick, onPageUpdate } from "./dom.js";

const baseTitle = document.title;
let activeGameKey;

onPageUpdate(() => {
  document.title = $("[data-your-move]") ? `● Your move · ${baseTitle}` : baseTitle;
});

onPageUpdate(() => {
  if (activeGameKey && $("#end")) {
    localStorage.setItem(`veteran ${activeGameKey}`, "yes");
    $("#end").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  activeGameKey = $("#move-form") && $("#live").dataset.game;
  const hasFinishedGame = Boolean(localStorage.getItem(`veteran ${activeGameKey}`));
  document.documentElement.toggleAttribute("data-veteran", hasFinishedGame);
});

// Close the table menu on Escape or on a pointerdown outside it.
const closeMenu = () => $("details.about")?.removeAttribute("open");
on("keydown", ({ key }) => {
  if (key === "Escape") closeMenu();
});
on("pointerdown", ({ target }) => {
  if (!target.closest("details.about")) closeMenu();
});

// Frames are shared among viewers, so they hold neither this viewer's nickname nor a gallery link's key.
onPageUpdate(() => {
  if ($("#live #nickname:not(:focus)")) $("#nickname").value ||= $("#live").dataset.nickname;
});
onClick("[data-keep-query]", (link) => {
  link.search = location.search;
});
