/** Draw an answer: whose it is, what it says and shows, and the history of its marks. */

import { type Child, fill, h, plural } from "../forms/dom";
import { $, action, areNamesHidden, figure, get, rendered } from "./page";
import type { Card, Criterion, Entry, Mark, Question } from "./types";

const MOST_NAMED = 12;

export function nameOf(entry: Entry, at: number): string {
  return areNamesHidden() ? `Learner ${at + 1}` : entry.name;
}

export function whose(chosen: Entry[], card: Card, others: string[]): Child {
  const names = chosen.slice(0, MOST_NAMED).map((one) => one.name);
  const listed = `: ${names.join(", ")}${chosen.length > MOST_NAMED ? ", …" : ""}`;
  const teams = new Set(chosen.map((one) => one.team));
  const team = teams.size === 1 && !teams.has("") ? ` (${[...teams]})` : "";
  const who = plural(chosen.length, "learner") + (areNamesHidden() ? "" : listed + team);
  const automatic = card.automatic == null ? "" : `, ${figure(card.automatic)} by the scorer`;
  const lead = chosen[0]?.teachesMost ? "To review, and teaches most · " : "To review · ";
  const verdict = card.override && card.status === "unmarked" ? "marked" : card.status + automatic;
  return [
    h(
      "div",
      { class: "spread" },
      h("b", { id: "who" }, who),
      h("span", { class: card.waiting ? "doubtful" : card.status }, card.waiting && lead, verdict),
    ),
    others.length > 0 &&
      h("p", { class: "doubtful" }, `${others.join(" and ")} has this open too.`),
  ];
}

export function answer(card: Card, question: Question): Child {
  const text = card.text.map(([, isEvidence], at) =>
    rendered(isEvidence ? "mark" : "span", card.textHtml?.[at] ?? ""),
  );
  const maths = card.mathsHtml && rendered("div", card.mathsHtml);
  const code = question.isCode ? "code" : "";
  const nothing = h("i", { class: "muted" }, question.isTask ? "See their notebook" : "No answer");
  const typed = h(
    "div",
    { class: `answer ${code}` },
    text.length ? [text, maths] : !card.outputsHtml && nothing,
  );
  const remarks = card.status === "unmarked" && !card.remarksHtml[1] ? [] : card.remarksHtml;
  return [
    card.request &&
      h(
        "p",
        { class: "comment", id: "request" },
        h("b", { class: "doubtful" }, "They ask for a regrade: "),
        card.request,
        h(
          "small",
          { class: "muted" },
          "\nSave a mark to reply, even the same one. They read your comment.",
        ),
      ),
    card.cellsHtml
      ? [
          rendered("div", card.cellsHtml),
          h("details", { class: "muted" }, h("summary", {}, "As they typed it"), typed),
        ]
      : typed,
    card.outputsHtml && rendered("div", card.outputsHtml),
    card.savedOutputsHtml && [
      h("h3", {}, "As saved in their notebook. Grading did not give this."),
      rendered("div", card.savedOutputsHtml),
    ],
    h(
      "ul",
      { class: `remarks muted ${code}` },
      remarks.map((html) => rendered("li", html)),
    ),
    card.outdated && h("p", { class: "doubtful" }, card.outdated),
  ];
}

export function criteria(
  card: Card,
  decided: Record<string, boolean>,
  flip: (criterion: Criterion) => unknown,
): Child {
  const row = (one: Criterion) => {
    const isMet = decided[one.id] ?? one.met;
    const isDoubtful = one.verdict === "doubtful" && !(one.id in decided);
    const name = one.isPitfall ? `Avoids: ${one.title}` : one.title;
    const label = [
      `${isMet ? "✓" : "✗"}${isDoubtful ? "?" : ""} ${name}`,
      h("small", {}, [one.place, one.point].filter(Boolean).join(" · ")),
    ];
    const tone = isDoubtful ? "doubtful" : isMet ? "met" : "not-met";
    return action(label, () => flip(one), { class: tone, "aria-pressed": String(isMet) });
  };
  return card.criteria.length > 0 && [h("h3", {}, "Criteria"), card.criteria.map(row)];
}

export function described(mark: Mark): string {
  const did = mark.points == null ? "Withdrawn by" : `${figure(mark.points)} from`;
  const comment = mark.comment && mark.comment !== mark.why ? ` “${mark.comment}”` : "";
  return `${did} ${mark.who}, ${new Date(mark.at).toLocaleString()}: ${mark.why}${comment}`;
}

export function history(card: Card, whose: string | false, undo: () => unknown): Child {
  const undoable = card.history.findLast((mark) => !mark.follows_rubric);
  const row = (mark: Mark, at: number) => {
    const before = card.history[at - 1]?.points ?? mark.automatic;
    const isLatest = at === card.history.length - 1;
    return h(
      "li",
      { class: "comment", id: isLatest && "override" },
      described(mark),
      h("span", { class: "muted" }, ` It was ${before == null ? "unmarked" : figure(before)}.`),

      mark === undoable && [" ", action("Undo this", undo, { class: "link" })],
    );
  };
  const rows = card.history.map(row).reverse();
  return (
    rows.length > 0 && [
      h("h3", {}, "History", whose && ` of ${whose}`),
      h("ol", { class: "remarks" }, rows),
    ]
  );
}

/** Show the notebook around an answer, unless the marker has moved on by the time it comes. */
export async function showNotebook(question: string, learner: string, isWanted: () => boolean) {
  type Cell = { html: string; isAnswer: boolean };
  const { cells } = await get<{ cells: Cell[] }>("notebook", { question, learner });
  if (!isWanted()) return;
  const list = $("notebook").lastElementChild as HTMLElement;
  const drawn = cells.map((one) => rendered("div", one.html, one.isAnswer ? "is-answer" : ""));
  fill(list, drawn.length ? drawn : "No notebook was submitted.");
  await Promise.allSettled([...list.querySelectorAll("img")].map((image) => image.decode()));
  const first = list.querySelector<HTMLElement>(".is-answer");
  list.scrollTop = (first?.offsetTop ?? 0) - list.clientHeight / 4;
}
