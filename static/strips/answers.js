// Answer inputs for the strips of a test.
import { $, $$, check, on, onPageUpdate } from "../site/live.js";

const getQuestions = () => $$(".questions > div");
const setAnswer = (question, verdict) => check(question.querySelector(`[value=${verdict}]`));

/** Select `verdict` for the first unanswered question. */
export function answerNextQuestion(verdict) {
  const unanswered = getQuestions().find((question) => !question.querySelector(":checked"));
  if (unanswered) setAnswer(unanswered, verdict);
}

export function setAllAnswers(verdicts) {
  getQuestions().forEach((question, index) => setAnswer(question, verdicts[index]));
}

export function clearLastAnswer() {
  const lastAnswer = $$(".questions :checked").at(-1);
  if (lastAnswer) check(lastAnswer, false);
}

function renderAnswerCounts() {
  const countAnswers = (verdict) => $$(`.questions [value=${verdict}]:checked`).length;
  if ($("#tally")) $("#tally").textContent = `marked: ${countAnswers("pass")} pass, ${countAnswers("fail")} fail`;
}

on("input", renderAnswerCounts);
onPageUpdate(renderAnswerCounts);
