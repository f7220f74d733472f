// After a play: highlights the newest card, scrolls it into view, and returns focus to the hand.
import { $, $$, onPageUpdate } from "../site/live.js";

let renderedTurn;

onPageUpdate(() => {
  const newestTurn = $("[data-newest]")?.dataset.newest;
  for (const card of $$("#line [data-turn]")) card.classList.toggle("newest", card.dataset.turn === newestTurn);

  const turn = $("#turn")?.value;
  if (turn && turn !== renderedTurn && !$(".replaying")) {
    if (newestTurn) $$("#news, .newest").reverse().forEach((element) => element.scrollIntoView({ block: "nearest" }));
    if (renderedTurn && document.activeElement.matches("body, #run")) $(".hand input")?.focus({ preventScroll: true });
  }
  renderedTurn = turn;
});
