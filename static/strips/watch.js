// Spectator play-along. Entries are stored in sessionStorage and graded by the server.
import { $, $$, on, onPageUpdate, showHint } from "../site/live.js";

const getStorageKey = () => `along ${$("#along").dataset.url}`;
const loadEntries = () => JSON.parse(sessionStorage.getItem(getStorageKey()) ?? "{}");
const getTurnData = () => $("#commentary p").dataset;

function saveEntries(changes) {
  sessionStorage.setItem(getStorageKey(), JSON.stringify({ ...loadEntries(), ...changes }));
  renderPlayAlong();
}

let lastRequestKey;

/** Request grading if the entries, the game state or the turn changed since the last request. */
function fetchGrading() {
  const { rule = "", named = "", answers = "", test = "" } = loadEntries();
  const query = new URLSearchParams({ rule, named, answers, test });
  const galleryKey = new URLSearchParams(location.search).get("key");
  if (galleryKey) query.set("key", galleryKey);
  const step = $("#progress [data-replay-step]")?.dataset.replayStep;
  if (step) query.set("step", step);

  const url = `${$("#along").dataset.url}?${query}`;
  const requestKey = `${url} ${getTurnData().turn} ${$(".watch").className}`;
  if (requestKey === lastRequestKey) return;
  lastRequestKey = requestKey;
  if (!rule && !answers) {
    $("#marking").replaceChildren();
    return;
  }
  htmx.ajax("GET", url, { target: "#marking", swap: "innerMorph" });
}

on("htmx:error", ({ detail: { ctx } }) => {
  if (!ctx?.target?.matches("#marking")) return;
  lastRequestKey = null;
  showHint("Your entry is kept, and will be marked when the site can be reached.", ctx.target);
});

function renderPlayAlong() {
  if (!$("#along")) return;
  const { turn, machine } = getTurnData();
  const { peeked, machineNamed, answers, test } = loadEntries();
  if ($(".gallery:not(.over) #cover[open]") && peeked !== machine) {
    saveEntries({ peeked: machine });
    return;
  }
  $("#along").classList.toggle("has-peeked", peeked === machine);
  $("#along").classList.toggle("has-named", machineNamed === machine);
  for (const radio of $$("#exam input")) radio.checked = test === turn && answers[radio.name] === radio.value;
  for (const button of $$("#naming button")) button.disabled = !$("#naming").elements.rule.value;
  fetchGrading();
}

on("input", ({ target }) => {
  if (!target.matches("#exam input")) return;
  const verdicts = $$("#exam li").map((row) => row.querySelector(":checked")?.value ?? "-");
  saveEntries({ answers: verdicts.join(""), test: getTurnData().turn });
});
on("submit", (event) => {
  if (!event.target.matches("#naming")) return;
  event.preventDefault();
  const { turn, machine } = getTurnData();
  $("#name-it").open = false;
  saveEntries({ rule: event.target.elements.rule.value, named: turn, machineNamed: machine });
});
on("rulechange", renderPlayAlong);
document.addEventListener("toggle", renderPlayAlong, { capture: true });
onPageUpdate(renderPlayAlong);

// Scroll a hoard to the bottom when its number of results changes.
const hoardSizes = new WeakMap();

onPageUpdate(() => {
  for (const hoard of $$(".hoard")) {
    if (hoardSizes.get(hoard) !== hoard.children.length) hoard.scrollTop = hoard.scrollHeight;
    hoardSizes.set(hoard, hoard.children.length);
  }
});
