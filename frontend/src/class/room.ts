/** Draw the room: how far the class has got, and the spread of answers to each question. */

import { type Child, h } from "../forms/dom";
import type { Question, Room } from "./types";

const VERDICTS = [
  ["correct", "right"],
  ["partial", "partly right"],
  ["wrong", "wrong"],
] as const;

export function totals(room: Room): Child {
  const figures = {
    [`of ${room.enrolled} have started`]: room.started,
    "active in the last 5 minutes": room.active,
    "handed in": room.handedIn,
  };
  return Object.entries(figures).map(([words, count]) => h("div", {}, h("b", {}, count), words));
}

/** Without `verdicts`, nothing shows which answer is right, so it can be projected mid-question. */
export function question(one: Question, room: Room, verdicts: boolean): Child {
  const { unanswered, ...statuses } = one.statuses;
  const answered = Object.values(statuses).reduce((sum, count) => sum + count, 0);
  const judged = VERDICTS.filter(([status]) => verdicts && statuses[status]);
  const said = [
    `${answered} answered`,
    ...judged.map(([status, words]) => `${statuses[status]} ${words}`),
    one.hinted > 0 && `${one.hinted} took a hint`,
  ];
  const others = answered - one.answers.reduce((sum, { count }) => sum + count, 0);
  const row = ({ text, status, count }: Question["answers"][number]) => {
    const words = verdicts && VERDICTS.find(([name]) => name === status)?.[1];
    const bar = h("div", { class: `bar ${words ? status : ""}` });
    bar.style.width = `${(100 * count) / (answered || 1)}%`;
    return h(
      "tr",
      {},
      h("td", { class: "said" }, text),
      h("td", { class: words ? status : "" }, words),
      h("td", { class: "share" }, bar),
      h("td", { class: "figure" }, count),
    );
  };
  return h(
    "section",
    { class: "card", "data-question": one.id },
    h(
      "div",
      { class: "spread" },
      h("h2", {}, one.title),
      h(
        "span",
        { class: "muted" },
        one.stuck > 0 && [h("b", { class: "doubtful" }, `${one.stuck} stuck`), " · "],
        said.filter(Boolean).join(" · "),
      ),
    ),
    one.answers.length > 0 &&
      h("table", { "aria-label": `Answers to ${one.title}` }, one.answers.map(row)),
    others > 0 && h("p", { class: "muted" }, `${others} gave other answers.`),
    room.hasVariants &&
      one.answers.some(({ status }) => status === "mixed") &&
      h(
        "p",
        { class: "muted" },
        "Learners have different numbers, so one answer can be right for only some.",
      ),
  );
}
