/** Draw what a learner is told about an answer. */

import {
  asList,
  asRecord,
  asText,
  type Child,
  h,
  icon,
  notice,
  plural,
  rich,
  rounded,
} from "./dom";
import type { QuestionState, QuestionView, Result } from "./types";

const STATUSES = new Map<string, [symbol: string, words: string, tone: string]>([
  ["correct", ["✓", "Correct", "success"]],
  ["partial", ["◐", "Partly right", "warning"]],
  ["wrong", ["✗", "Not yet", "error"]],
  ["unsure", ["?", "Could not tell", "plain"]],
  ["unanswered", ["○", "Not answered", "plain"]],
  ["unreadable", ["?", "Could not be read", "warning"]],
  ["incomplete", ["…", "Not finished", "warning"]],
  ["broken", ["!", "Saved, but not scored", "warning"]],
  ["changed", ["!", "Changed since it was checked", "warning"]],
  ["unchecked", ["✎", "Not checked", "warning"]],
  ["submitted", ["✓", "Submitted", "plain"]],
  ["waiting", ["↑", "Waiting to be sent", "warning"]],
  ["queued", ["…", "Being checked", "plain"]],
  ["late", ["!", "Kept, after closing", "warning"]],
  ["marked", ["●", "Marked", "plain"]],
  ["locked", ["⊘", "Locked", "plain"]],
]);
const TONES = new Map<unknown, [symbol: string, words: string]>([
  ["success", ["✓", "Good"]],
  ["error", ["✗", "Problem"]],
]);

export function statusChip(status: string) {
  const [symbol, words, tone] = STATUSES.get(status) ?? ["?", "Not known", "plain"];
  return h("span", { class: `lr-chip lr-${tone}` }, icon(symbol), words);
}

/** The result comes from a journal, which a notebook may have carried here in any shape. */
export function verdict(view: QuestionView, state: QuestionState): Child {
  const { result } = state;
  if (state.givenBack && !view.preview) {
    const said = "This question has been corrected, so you have your attempt back. Submit again.";
    return notice("warning", "!", said);
  }
  if (!result) return null;
  if (state.codeHasChanged) {
    const advice =
      state.attemptsLeft === 0
        ? "No attempts are left, so the code that you submitted counts."
        : "Submit it again.";
    const said = `Your code has changed since it was ${view.deferred ? "submitted" : "checked"}.`;
    return h("div", { class: "lr-line" }, statusChip("changed"), `${said} ${advice}`);
  }
  const status = result.couldNotTell ? "unsure" : result.status;
  const isJudged = ["correct", "partial", "wrong"].includes(status);
  const notes = [
    isJudged && `${rounded(Number(result.points))} of ${plural(Number(result.maxPoints), "point")}`,
    isJudged && result.needsReview && "Provisional: marking may change this",
    !state.resultIsForAnswer && !view.cell && "For your last submitted answer",
  ];
  return [
    h(
      "div",
      { class: "lr-line" },
      statusChip(status),
      h("span", { class: "lr-muted" }, notes.filter(Boolean).join(" · ")),
    ),
    remarks(view, result, state.html),
  ];
}

export function remarks(view: QuestionView, result: Partial<Result>, html: Record<string, string>) {
  const criteria = asList(result.criteria).map(asRecord);
  const items = asList(result.aiFeedback)
    .map(asRecord)
    .map(({ title, text, type }) => {
      const [symbol, words] = TONES.get(type) ?? ["!", "To improve"];
      const quote =
        view.kind === "written" && criteria.find((one) => one.title === title)?.evidence;
      return h(
        "li",
        { class: `lr-${TONES.has(type) ? type : "warning"}` },
        h("span", { class: "lr-icon", role: "img", "aria-label": words }, symbol),
        h(
          "div",
          {},
          title !== "Correct" && h("b", {}, rich(html, asText(title))),
          " ",
          h("span", { class: "lr-remark" }, rich(html, asText(text))),
          Boolean(quote) && h("q", {}, asText(quote)),
        ),
      );
    });
  return h("ul", { class: "lr-remarks", "data-kind": view.kind }, items);
}
