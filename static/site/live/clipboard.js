// Copies links and tokens to the clipboard.
import { on, onClick } from "./dom.js";

// Copy the value of a masked field instead of its mask characters.
on("copy", (event) => {
  if (!document.activeElement.matches(".masked")) return;
  event.clipboardData.setData("text/plain", document.activeElement.value);
  event.preventDefault();
});

onClick("[data-copy]", async (button) => {
  const field = document.getElementById(button.dataset.copy);
  const label = button.textContent;
  field.focus({ preventScroll: true });
  field.select();
  // navigator.clipboard requires a secure context, so fall back to execCommand() on plain HTTP, such as a LAN.
  await (navigator.clipboard?.writeText(field.value) ?? document.execCommand("copy"));
  button.focus();
  if (label === "Copied") return;
  button.textContent = "Copied";
  setTimeout(() => {
    button.textContent = label;
  }, 1500);
});
