// Full notebook: search, the on/off switch, rule selection, and how a strip partitions the remaining rules.
import { $, closeSheet, on, onClick, onPageUpdate, type } from "../site/live.js";
import { getCurrentStrip } from "./builder.js";
import { writeRule } from "./chips.js";

const COLOURS = "RBGY";
const isNotebookDisabled = () => localStorage.getItem("notebook") === "off";
let lastSearchKey;

function describeSplit(strip) {
  if (strip.length < 4) return "";
  if ($(`#evidence [data-strip=${strip}]`)) return "That strip is already on the board.";
  if (!$("[data-passing]") || isNotebookDisabled()) return "";
  const { leftRules, passing } = $("[data-passing]").dataset;
  const index = [...strip].reduce((sum, colour) => sum * COLOURS.length + COLOURS.indexOf(colour), 0);
  const passCount = Number(passing.split(",")[index]);
  const failCount = leftRules - passCount;
  if (!passCount || !failCount) return `Every rule left says ${passCount ? "PASS" : "FAIL"}: this teaches nothing.`;
  return `Rules left: ${passCount} for PASS, ${failCount} for FAIL. Even is best.`;
}

function renderSplit() {
  const split = describeSplit(getCurrentStrip());
  if ($("#split") && $("#split").textContent !== split) $("#split").textContent = split;
}

function renderNotebook() {
  renderSplit();
  if (!$("#search")) return;
  document.documentElement.dataset.notebook = isNotebookDisabled() ? "off" : "on";
  $("#notebook-switch").textContent = isNotebookDisabled() ? "Turn on" : "Turn off";
  // Repeat a non-empty search when the turn or the search URL changes.
  const searchKey = `${$("#turn").value} ${$("#search").getAttribute("hx-get")}`;
  if (lastSearchKey !== searchKey && $("#search").value) $("#search").dispatchEvent(new Event("input"));
  lastSearchKey = searchKey;
}

const getRuleName = (button) => button.closest("[data-rule]").dataset.rule;

onClick("#notebook-switch", () => {
  localStorage.setItem("notebook", isNotebookDisabled() ? "on" : "off");
  renderNotebook();
});
onClick("#ask-hint", () => localStorage.removeItem("notebook"));
onClick(".entries .adopt", (button) => {
  writeRule($("#rule-form .chips"), getRuleName(button));
  closeSheet();
});
onClick(".entries .state", (button) => type($("#hypothesis"), getRuleName(button)));
onClick(".entries .note", (button) => type($("#notes"), `${$("#notes").value}\n${getRuleName(button)}`.trim()));
on("input", renderSplit);
onPageUpdate(renderNotebook);
