// Replay viewer controls. Each (turn, seat) pair has its own URL.
import { $, $$, on, onClick, showHint } from "./live.js";

const BASE_DELAY_MS = 2500;
const DELAY_PER_WORD_MS = 250;
const REQUEST_TIMEOUT_MS = 15000;

const form = $("#scrubber");
const { turn, seat } = form.elements;
const autoplay = $("#autoplay");

let displayedStep = getRequestedStep();
let isLoading = false;
let isPlaying = false;
let playTimer;
let urlRetryTimer;

/** Return the turn, seat and URL selected in the form. */
function getRequestedStep() {
  const query = seat.value ? `?seat=${seat.value}` : "";
  return { turn: turn.value, seat: seat.value, url: `${form.dataset.base}${turn.value}/${query}` };
}

/** Load steps sequentially until the displayed step is the requested one, then schedule autoplay. */
async function showRequestedStep() {
  if (isLoading) return;
  isLoading = true;
  clearTimeout(playTimer);
  try {
    while (getRequestedStep().url !== displayedStep.url) await loadStep(getRequestedStep());
  } catch {
    reportFailure();
  }
  isLoading = false;
  if (turn.value === turn.max) setPlaying(false);
  if (isPlaying) playTimer = setTimeout(() => goToTurn(Number(turn.value) + 1), getAutoplayDelay());
}

async function loadStep(step) {
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  const response = await fetch(step.url, { headers: { "HX-Request": "true" }, signal });
  if (!response.ok) throw new Error(response.statusText);
  const liveRegion = $("#live");
  await htmx.swap({ text: await response.text(), sourceElement: liveRegion, target: liveRegion, swap: "innerMorph" });
  displayedStep = step;
  turn.ariaValueText = $("#progress h1").textContent;
  $("#trouble").replaceChildren();
  updateUrl();
}

/** Set the URL to that of `displayedStep`. Safari rate-limits replaceState(), so retry after 1 s if it throws. */
function updateUrl() {
  clearTimeout(urlRetryTimer);
  try {
    history.replaceState(null, "", displayedStep.url);
  } catch {
    urlRetryTimer = setTimeout(updateUrl, 1000);
  }
}

function reportFailure() {
  turn.value = displayedStep.turn;
  seat.value = displayedStep.seat;
  setPlaying(false);
  showHint("That step could not be loaded. Check your connection, then try again.", $("#trouble"));
}

function getAutoplayDelay() {
  const text = $$("#progress, #live [aria-live]").map((element) => element.innerText).join(" ");
  return BASE_DELAY_MS + DELAY_PER_WORD_MS * text.split(/\s+/).length;
}

function goToTurn(targetTurn) {
  turn.value = targetTurn;
  showRequestedStep();
}

function setPlaying(shouldPlay) {
  isPlaying = shouldPlay;
  clearTimeout(playTimer);
  autoplay.textContent = isPlaying ? "Pause" : "Play";
}

function togglePlaying() {
  setPlaying(!isPlaying);
  if (isPlaying) goToTurn(turn.value === turn.max ? 0 : Number(turn.value) + 1);
}

form.addEventListener("input", showRequestedStep);
onClick("#autoplay", togglePlaying);
onClick("#scrubber [data-step]", (button) => goToTurn(Number(turn.value) + Number(button.dataset.step)));
onClick("#scrubber [data-go]", (link, event) => {
  event.preventDefault();
  $(".moments").open = false;
  turn.focus();
  goToTurn(link.dataset.go);
});

// Pause autoplay when the viewer uses a play-along control.
onClick("[data-pauses-replay]", () => setPlaying(false));

on("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.matches("select, textarea, input:not([type=range])")) return;
  const currentTurn = Number(turn.value);
  const turnsByKey = { ArrowLeft: currentTurn - 1, ArrowRight: currentTurn + 1, Home: 0, End: turn.max };
  if (event.key in turnsByKey) {
    event.preventDefault();
    goToTurn(turnsByKey[event.key]);
  } else if (event.key === " " && !event.target.matches("button, summary")) {
    event.preventDefault();
    togglePlaying();
  }
});
