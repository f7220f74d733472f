// Countdown to the next puzzle. It uses Date.now(), so it stays correct after the device is suspended.
import { $, onPageUpdate } from "../site/live.js";

let serverSeconds;
let deadline;

function updateCountdown() {
  const countdown = $("#countdown");
  if (!countdown) return;
  if (countdown.dataset.seconds !== serverSeconds) {
    serverSeconds = countdown.dataset.seconds;
    deadline = Date.now() + serverSeconds * 1000;
  }
  const remainingMs = Math.max(0, deadline - Date.now());
  countdown.textContent = new Date(remainingMs).toISOString().slice(11, 19);
  countdown.hidden = !remainingMs;
  $("#next-puzzle").hidden = Boolean(remainingMs);
}

setInterval(updateCountdown, 1000);
onPageUpdate(updateCountdown);
