// Countdowns and timestamps. Countdowns use the server's data-left, so they do not depend on the client's date.
import { $$, onPageUpdate } from "./dom.js";

const WARNING_THRESHOLD_SECONDS = 10;
const DISTANT_THRESHOLD_SECONDS = 20 * 60;
const deadlines = new WeakMap();

function getRemainingSeconds(element) {
  const serverValue = `${element.dataset.left} ${element.dataset.until}`;
  if (deadlines.get(element)?.sent !== serverValue) {
    deadlines.set(element, { sent: serverValue, end: performance.now() + element.dataset.left * 1000 });
  }
  return Math.max(0, Math.ceil((deadlines.get(element).end - performance.now()) / 1000));
}

function updateClocks() {
  for (const element of $$("time[data-left]")) {
    const remainingSeconds = getRemainingSeconds(element);
    element.textContent = `${Math.floor(remainingSeconds / 60)}:${String(remainingSeconds % 60).padStart(2, "0")}`;
    element.classList.toggle("soon", remainingSeconds <= WARNING_THRESHOLD_SECONDS);
    element.classList.toggle("distant", remainingSeconds > DISTANT_THRESHOLD_SECONDS);
  }
}
setInterval(updateClocks, 250);
onPageUpdate(updateClocks);

// The `moment` filter writes a time in UTC, since only the browser knows the reader's time zone.
onPageUpdate(() => {
  for (const element of $$("time[data-local]")) {
    element.textContent = new Date(element.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
});
