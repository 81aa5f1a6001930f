/** Find a learner, and show all their work. */

import { fill, h } from "../forms/dom";
import { $, action, areNamesHidden, figure, get, input } from "./page";
import type { Entry, Learner } from "./types";

const MOST_FOUND = 8;

const folded = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export class LearnerView {
  /** Whose work is on show. */
  key?: string;

  constructor(private open: (question: string, learner: string) => unknown) {}

  search(entries: Entry[], question: string): void {
    const words = folded(input("find").value)
      .split(/[\s,]+/)
      .filter(Boolean);
    const found = entries.filter(({ key, name, team }) => {
      const text = words.length ? folded(`${key} ${name} ${team}`) : "";
      return text && words.every((word) => text.includes(word));
    });
    const isExact = ({ key }: Entry) => Number(folded(key) === words.join(" "));
    found.sort((one, other) => isExact(other) - isExact(one));
    const choose = async ({ key }: Entry) => {
      input("find").value = "";
      fill($("found"));
      await Promise.all([this.show(key), this.open(question, key)]);
    };
    const row = (one: Entry) =>
      action(one.name === one.key ? one.key : `${one.name} (${one.key})`, () => choose(one), {
        class: found.length === 1 || isExact(one) ? "sure" : "",
      });
    const none = words.length > 0 && h("p", { class: "muted" }, "Nobody is called that.");
    fill($("found"), found.length ? found.slice(0, MOST_FOUND).map(row) : none);
  }

  async show(key = this.key): Promise<void> {
    this.key = key;
    const learner = key && (await get<Learner>("learner", { learner: key }));
    if (key !== this.key) return;
    $("learner").hidden = !learner;
    if (learner) this.draw(learner);
  }

  private draw(learner: Learner): void {
    const isNamed = !areNamesHidden();
    const row = (one: Learner["questions"][number]) => {
      const state = one.waiting ? "to review" : one.marker ? `marked by ${one.marker}` : "";
      const open = () => this.open(one.id, learner.key);
      return h(
        "tr",
        {},
        h("td", {}, one.excused ? one.title : action(one.title, open, { class: "link" })),
        h(
          "td",
          { class: "figure" },
          one.excused ? "excused" : `${figure(one.points)} of ${figure(one.maxPoints)}`,
          h("div", { class: one.waiting ? "doubtful" : "muted" }, state),
        ),
        h(
          "td",
          { class: "notes" },
          one.text && h("div", { class: "answer" }, one.text),
          one.comment && h("p", { class: "comment" }, one.comment),
        ),
      );
    };
    const total = `${figure(learner.points)} of ${figure(learner.maxPoints)}, ${learner.status}`;
    const team = learner.teammates.length > 0 && `With ${learner.teammates.join(", ")}.`;
    fill(
      $("learner"),
      h(
        "div",
        { class: "spread" },
        h("h2", {}, `${isNamed ? learner.name : "This learner"}: ${total}`),
        action("Close", () => this.show("")),
      ),
      isNamed &&
        h(
          "p",
          { class: "muted" },
          [team, learner.file, ...learner.notes].filter(Boolean).join(" · "),
        ),
      h("table", { class: "stacks" }, learner.questions.map(row)),
    );
  }
}
