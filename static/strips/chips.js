// Rule chips. Substitutes the selected colours into the server-rendered name and description templates.
import { $$, check, on, onPageUpdate } from "../site/live.js";

const PLACEHOLDER_PATTERN = /\{(\d)\}/g;

/** Return the `name` and `words` of `clause`. `name` is empty until every placeholder has a colour. */
function readClause(clause) {
  const kind = clause.querySelector(".kinds :checked");
  if (!kind) return { name: "", words: "…" };

  const [first, second] = clause.querySelectorAll(".colours");
  const excludedColour = "distinct" in kind.dataset && first.querySelector(":checked")?.value;
  for (const colour of second.querySelectorAll("input")) {
    colour.disabled = colour.value === excludedColour;
    if (colour.disabled) colour.checked = false;
  }

  const colours = [first, second].slice(0, kind.dataset.colours).map((group) => group.querySelector(":checked"));
  const formatColour = (_, index, plural) => (colours[index] ? colours[index].dataset.words + plural : "…");
  return {
    name: colours.includes(null) ? "" : kind.value.replace(PLACEHOLDER_PATTERN, (_, index) => colours[index].value),
    words: kind.dataset.words.replace(/\{(\d)\}(s?)/g, formatColour),
  };
}

/** Return the `name` and description (`words`) of the rule selected in `chips`. */
export function readRule(chips) {
  const operator = chips.querySelector("[name=joint]:checked")?.value;
  const clauses = [...chips.querySelectorAll(".clause")].slice(0, operator ? 2 : 1).map(readClause);
  const names = clauses.map((clause) => clause.name);
  return {
    name: names.includes("") ? "" : names.join(` ${operator} `),
    words: clauses.map((clause) => clause.words).join(`, ${operator?.toLowerCase()} `),
  };
}

function renderRule(chips) {
  const rule = readRule(chips);
  const output = chips.querySelector("output");
  if (output.value === rule.words) return;
  output.value = rule.words;
  chips.querySelector("[name=rule]").value = rule.name;
  chips.dispatchEvent(new CustomEvent("rulechange", { bubbles: true, detail: rule }));
}

const renderAllRules = () => $$(".chips").forEach(renderRule);
on("input", renderAllRules);
onPageUpdate(renderAllRules);

/** Select the inputs in `clause` that match the condition `name`. */
function writeClause(clause, name) {
  for (const kind of clause.querySelectorAll(".kinds input")) {
    const match = name.match(`^${kind.value.replace(PLACEHOLDER_PATTERN, "(.)")}$`);
    if (!match) continue;
    check(kind);
    const groups = clause.querySelectorAll(".colours");
    match.slice(1).forEach((colour, index) => check(groups[index].querySelector(`[value=${colour}]`)));
  }
}

/** Select the inputs in `chips` that match the rule `name`. */
export function writeRule(chips, name) {
  const [first, operator = "", second] = name.split(/ (AND|OR) /);
  const clauses = chips.querySelectorAll(".clause");
  writeClause(clauses[0], first);
  if (second) writeClause(clauses[1], second);
  if (clauses.length > 1) check(chips.querySelector(`[name=joint][value="${operator}"]`));
}
