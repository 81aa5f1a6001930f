/** Show what the prose scorer would do with new marks, and let the marker accept or undo that. */

import { type Child, fill, h, plural } from "../forms/dom";
import { $, action, areNamesHidden, figure, get, post } from "./page";
import type { Move } from "./types";

const FEW_MOVES = 8;
const MOST_LISTED = 300;

interface Outcome {
  marks: number[];
  moves: Move[];
}

export class Teaching {
  private asking?: Outcome;
  private accepted?: Outcome;
  private undone?: Move[];
  private timer?: number;
  private isBusy = false;

  constructor(private onMoved: () => unknown) {}

  /** Rescoring a large class takes a while, so it waits for a pause in the marking. */
  soon(learners: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.lookAhead(learners), Math.min(3000, learners));
  }

  async consent(teaches: boolean): Promise<void> {
    const marks = (this.asking ?? (teaches ? undefined : this.accepted))?.marks;
    if (!marks) return;
    const outcome = await post<Outcome>("teaching", { marks, teaches });
    this.asking = undefined;
    this.accepted = teaches ? outcome : undefined;
    this.undone = !teaches && outcome.moves.length ? outcome.moves : undefined;
    this.draw();
    await this.onMoved();
  }

  draw(): void {
    const { asking, accepted, undone } = this;
    const wasOpen = $("moves").querySelector("details")?.open;
    const lead = `If the scorer learns from ${plural(asking?.marks.length ?? 0, "new mark")}`;
    fill(
      $("moves"),
      undone && listed("The scorer has unlearned a mark", undone),
      asking && [
        listed(lead, asking.moves),
        h(
          "div",
          { class: "controls" },
          action("Accept these changes", () => this.consent(true), { id: "accept" }),
          action("Keep only my marks", () => this.consent(false), { id: "decline" }),
        ),
      ],
      !asking &&
        accepted && [
          listed("The scorer has learned", accepted.moves),
          action("Undo", () => this.consent(false), { id: "undo" }),
        ],
    );
    $("moves").hidden = !(asking || accepted || undone);
    const details = $("moves").querySelector("details");
    if (details) details.open = wasOpen || (asking?.moves.length ?? Infinity) <= FEW_MOVES;
  }

  /** Find out what the new marks would move. If that is nothing, there is nothing to ask. */
  private async lookAhead(learners: number): Promise<void> {
    if (this.isBusy) return this.soon(Math.max(learners, 200));
    this.isBusy = true;
    try {
      const { moves } = await post<Outcome>("relearn");
      const next = await get<Outcome>("teaching");
      if (next.marks.length) this.accepted = undefined;
      this.asking = next.moves.length ? next : undefined;
      this.undone = moves.length ? moves : this.undone;
      if (next.marks.length && !this.asking) await post("teaching", { ...next, teaches: true });
      this.draw();
    } catch {
      this.soon(Infinity); // A regrade is running, or the server is down. The desk says which.
    } finally {
      this.isBusy = false;
    }
  }
}

function listed(lead: string, moves: Move[]): Child {
  const tally = (test: (move: Move) => boolean, words: string) =>
    moves.some(test) && `${plural(moves.filter(test).length, "grade")} ${words}`;
  const effects = [
    tally(({ points: [from, to] }) => (to ?? 0) > (from ?? 0), "up"),
    tally(({ points: [from, to] }) => (to ?? 0) < (from ?? 0), "down"),
    tally(({ waiting: [from, to] }) => from && !to, "off the review list"),
    tally(({ waiting: [from, to] }) => !from && to, "onto the review list"),
  ];
  const row = ({ learner, question, text, points, waiting }: Move) =>
    h(
      "tr",
      {},
      h("td", { class: "figure" }, points.map(figure).join(" → ")),
      h("td", { class: waiting[1] ? "doubtful" : "muted" }, waiting[1] ? "to review" : "settled"),
      h("td", { class: "muted" }, question, !areNamesHidden() && `, ${learner}`),
      h("td", {}, text),
    );
  return h(
    "details",
    {},
    h("summary", {}, `${lead}: ${effects.filter(Boolean).join(", ") || "no grade moves"}.`),
    h("table", {}, moves.slice(0, MOST_LISTED).map(row)),
  );
}
