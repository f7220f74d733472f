// Keyboard shortcuts. They are inactive in text fields and while a sheet is open.
import { $, getOpenSheet, on, onClick } from "../site/live.js";
import { answerNextQuestion, clearLastAnswer } from "./answers.js";
import { addToken, getKeyName } from "./builder.js";
import { focusStep, getDisplayedStep } from "./steps.js";

const createClickAction = (selector) => () => $(selector)?.click();
const RULE_BINDINGS = { N: createClickAction("#rule-open"), C: createClickAction("[name=claim]") };
const PUBLISH_BINDINGS = { 1: createClickAction("[data-publish=true]"), 2: createClickAction("[data-publish=false]") };
const KEY_BINDINGS = {
  reveal: { ENTER: createClickAction("#carry-on") },
  rule: { ...RULE_BINDINGS, ENTER: createClickAction("#rule-done"), ESCAPE: createClickAction("#rule-done") },
  disclose: { ...RULE_BINDINGS, ...PUBLISH_BINDINGS },
  act: {
    ...RULE_BINDINGS,
    ...PUBLISH_BINDINGS,
    R: () => addToken("R"),
    B: () => addToken("B"),
    G: () => addToken("G"),
    Y: () => addToken("Y"),
    P: () => answerNextQuestion("pass"),
    F: () => answerNextQuestion("fail"),
    A: createClickAction("#fill"),
    S: createClickAction("#skip"),
    ENTER: createClickAction("#run"),
    BACKSPACE() {
      addToken("");
      clearLastAnswer();
    },
  },
};

on("keydown", (event) => {
  const { target } = event;
  const key = getKeyName(event);
  const action = KEY_BINDINGS[getDisplayedStep()]?.[key];
  const isTextInput = target.matches("textarea, select, input:not([type=radio], [type=checkbox], [name=experiment])");
  const activatesControl = key === "ENTER" && target.matches("button, a, summary");
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (!action || isTextInput || activatesControl || hasModifier || !$("#move:enabled") || getOpenSheet()) return;
  event.preventDefault();
  if (event.repeat && key !== "BACKSPACE") return;
  action();
  focusStep(); // Move focus so that Enter submits the move instead of activating a button.
});

// Also move focus after a pointer click. `event.detail` is 0 for keyboard activation.
onClick(".desk button:not([data-toggles]), .adopt", (button, event) => {
  if (event.detail) focusStep();
});
