// Admin enhancements: confirmation dialogs, "Restore defaults" and the economy lab.
import "./live/polling.js";
import { isTransientFailure, RETRY_DELAY_MS } from "./live/requests.js";

document.addEventListener("click", (event) => {
  const message = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (message && !confirm(message)) event.preventDefault();
});

const form = document.getElementById("preset_form");
const lab = document.getElementById("lab");
const defaults = JSON.parse(document.getElementById("defaults")?.textContent ?? "{}");

/** Return the name of the DOM property that holds the value of `field`. */
const getValueProperty = (field) => (field.type === "checkbox" ? "checked" : "value");

document.getElementById("restore")?.addEventListener("click", () => {
  for (const [name, value] of Object.entries(defaults)) {
    const field = form.elements[name];
    field[getValueProperty(field)] = value;
  }
  form.dispatchEvent(new Event("input", { bubbles: true }));
});

let isRunning, debounceTimer, lastRequest;

/** Return the form's current constants and the selected axis as a query string. */
function serializeParams() {
  const query = new URLSearchParams({ axis: document.getElementById("axis").value });
  for (const name of Object.keys(defaults)) {
    const field = form.elements[name];
    query.set(name, field[getValueProperty(field)]);
  }
  return String(query);
}

/** Replace the results, which may be stale, with an error message. */
function showLabError() {
  const errorNote = document.createElement("p");
  errorNote.className = "errornote";
  errorNote.textContent = "The figures for these constants could not be loaded. Trying again…";
  lab.replaceChildren(errorNote);
}

/** Request simulation batches sequentially until the results for the current constants are complete. */
async function runSimulation() {
  if (isRunning) return;
  isRunning = true;
  let requestedQuery, hasFailed;
  do {
    requestedQuery = serializeParams();
    await htmx.ajax("GET", `${lab.dataset.url}?${requestedQuery}`, { target: lab, swap: "innerMorph" });
    hasFailed = isTransientFailure(lastRequest);
    if (hasFailed) showLabError();
    await new Promise((resolve) => setTimeout(resolve, hasFailed ? RETRY_DELAY_MS : 50));
  } while (hasFailed || requestedQuery !== serializeParams() || lab.querySelector("[data-more]"));
  isRunning = false;
}

if (lab) {
  lab.addEventListener("htmx:finally:request", ({ detail }) => {
    lastRequest = detail.ctx;
  });
  document.addEventListener("input", () => {
    clearTimeout(debounceTimer);
    debounceTimer = setTimeout(runSimulation, 250);
  });
  runSimulation();
}
