// Scripted animations: moving a result to the board or the drawer, and incrementing scores.
import { $, $$, on, onPageUpdate } from "../site/live.js";

const SCORE_ANIMATION_MS = 600;
const reducedMotion = matchMedia("(prefers-reduced-motion)");

function animateTicket(ticket, target) {
  const from = ticket.getBoundingClientRect();
  const to = target.getBoundingClientRect();
  const card = ticket.cloneNode(true);
  card.classList.add("flying");
  card.ariaHidden = true;
  document.body.append(card);
  const getCentre = (rect) => `calc(${rect.x + rect.width / 2}px - 50%) calc(${rect.y + rect.height / 2}px - 50%)`;
  const keyframes = { translate: [getCentre(from), getCentre(to)], scale: [1, .55], opacity: [1, 1, 1, 0] };
  card.animate(keyframes, { duration: 550, easing: "ease-in-out" }).onfinish = () => card.remove();
}

// This listens in the capture phase, since the click is about to hide the ticket.
document.addEventListener("click", ({ target }) => {
  const choice = target.closest("[data-publish]")?.dataset.publish;
  const ticket = $(".window .ticket");
  if (!choice || reducedMotion.matches || !ticket.offsetParent) return;
  if (choice === "true") {
    animateTicket(ticket, $(`#evidence [data-strip=${ticket.dataset.strip}]`));
  } else {
    animateTicket(ticket, $(".console .drawer"));
    $(".console .drawer").animate({ scale: ["1", "1.6 4", "1.6 4", "1"] }, 800);
  }
}, { capture: true });

function animateScore(score, from, to) {
  const text = score.textContent;
  const startTime = performance.now();
  requestAnimationFrame(function renderFrame() {
    if (Number(score.value) !== to) return;
    const progress = (performance.now() - startTime) / SCORE_ANIMATION_MS;
    const currentAmount = from + (to - from) * progress;
    score.textContent = progress >= 1 ? text : `${currentAmount < 0 ? "−" : ""}$${Math.abs(currentAmount).toFixed(2)}`;
    if (progress < 1) requestAnimationFrame(renderFrame);
  });
}

const lastAmounts = new WeakMap();
onPageUpdate(() => {
  for (const score of $$("#live data[value]:not(#check *)")) {
    const amount = Number(score.value);
    if (amount > lastAmounts.get(score) && !reducedMotion.matches) animateScore(score, lastAmounts.get(score), amount);
    lastAmounts.set(score, amount);
  }
});

// Finish all reveal animations on pointerdown or keydown.
function skipReveal() {
  for (const stage of $$("#reveal .unveil, #end, #standings, .purse")) {
    stage.getAnimations({ subtree: true }).forEach((animation) => animation.finish());
  }
}
on("pointerdown", skipReveal);
on("keydown", skipReveal);
