// Document-level keyboard shortcuts for entering a strip.
import { $, getOpenSheet, on } from "../site/live.js";
import { addToken, getKeyName } from "../strips/builder.js";

on("keydown", (event) => {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (hasModifier || !$("[value=experiment]:checked") || getOpenSheet()) return;
  const colour = { R: "R", B: "B", G: "G", Y: "Y", BACKSPACE: "" } [getKeyName(event)];
  if (colour === undefined) return;
  event.preventDefault();
  addToken(colour);
  $("[name=experiment]").focus(); // Enter then submits the form.
});
