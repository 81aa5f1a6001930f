/** The mark that is being made for the answer on show: its points, criteria, items and comment. */

import { fill, same } from "../forms/dom";
import { criteria } from "./card";
import { type Draft, draftOf, keepDraft, keptDraft } from "./drafts";
import { $, action, figure, input, post, typedNumber } from "./page";
import type { Rubric } from "./rubric";
import type { Card, Criterion, Item, Question } from "./types";

export class MarkForm {
  /** What the marker saw when they began. The server refuses a mark if that is out of date. */
  answerKey: string;
  private draft: Draft;
  /** Settles once the points have followed the last flip. */
  private flipping: Promise<unknown> = Promise.resolve();
  private byCriteria?: number | null;
  private isShown = true;

  constructor(
    private id: string,
    private learners: [string, ...string[]],
    private card: Card,
    private question: Question,
    private rubric: Rubric,
  ) {
    const begun = keptDraft(id, learners[0]) ?? { learners, answerKey: card.answerKey };
    const { learners: _, answerKey, ...kept } = begun;
    this.answerKey = answerKey;
    this.draft = { ...draftOf(card, question.maxPoints), ...kept };
    this.followRubric();
  }

  /** Take the marker to have seen the answer as it is now, and the marks up to `seen`. */
  acknowledge(seen?: number): void {
    const { answerKey } = this.card;
    this.answerKey = seen ? this.answerKey.replace(/\d+$/, String(seen)) : answerKey;
    this.change({});
  }

  /** The points in the box, if they are a number. */
  get points(): number | null {
    return typedNumber(this.draft.points);
  }

  get isUnsaved(): boolean {
    return keptDraft(this.id, this.learners[0]) !== undefined;
  }

  /** Stop drawing, since another answer has the page. */
  leave(): void {
    this.isShown = false;
  }

  /** Take in what has been typed. */
  read(): void {
    const [points, total] = [input("points").value, typedNumber(input("points").value)];
    const moved = points !== this.draft.points && total !== null;
    this.change({
      points,
      comment: input("comment").value,
      why: input("why").value,
      teaches: input("teaches").checked,
      start:
        moved && this.draft.items.length ? total - this.sum(this.draft.items) : this.draft.start,
    });
  }

  discard(): void {
    this.change(draftOf(this.card, this.question.maxPoints));
    this.acknowledge();
    this.write();
  }

  toggle(item?: Item): void {
    if (!item) return;
    const { items: had, start: from } = this.draft;
    const items = had.includes(item.id) ? had.filter((id) => id !== item.id) : [...had, item.id];
    const start = had.length ? from : item.countsDown ? this.question.maxPoints : 0;
    this.change({ items, start, ...(items.length ? {} : { points: String(start) }) });
    this.followRubric();
  }

  followRubric(): void {
    const known = new Set(this.question.rubric.map((item) => item.id));
    const items = this.draft.items.filter((id) => known.has(id));
    if (this.draft.items.length) {
      const total = Math.min(
        this.question.maxPoints,
        Math.max(0, this.draft.start + this.sum(items)),
      );
      const change = { items, points: String(Number(total.toFixed(4))) };
      if (this.isUnsaved) this.change(change);
      else this.draft = { ...this.draft, ...change };
    }
    this.write();
  }

  flip(criterion?: Criterion): Promise<unknown> {
    if (!criterion) return this.flipping;
    const met = { ...this.draft.met, [criterion.id]: !this.isMet(criterion) };
    this.change({ met });
    this.write();
    const asked = { question: this.id, learner: this.learners[0], met };
    this.flipping = post<{ points: number | null }>("criteria", asked).then(({ points }) => {
      if (points === null || met !== this.draft.met) return;
      this.byCriteria = points;
      this.change({ points: String(points), start: points });
      this.followRubric();
    });
    return this.flipping;
  }

  reuse(comment?: string): void {
    if (!comment) return;
    this.change({ comment: [this.draft.comment.trim(), comment].filter(Boolean).join(" ") });
    this.write();
  }

  /** What is sent to save it: with the points as typed, unless they are `given`. */
  async decision(given?: number | null) {
    await this.flipping.finally(() => {
      this.flipping = Promise.resolve();
    });
    const { comment, why, teaches, met, start } = this.draft;
    const points = given === undefined ? typedNumber(this.draft.points) : given;
    const isAllowed = points !== null && points >= 0 && points <= this.question.maxPoints;
    if (given === undefined && !isAllowed) {
      throw new Error(`Give from 0 to ${this.question.maxPoints} points.`);
    }
    // The criteria as they are shown teach the scorer only if the points agree with them.
    const expected = Object.keys(met).length ? this.byCriteria : this.card.automatic;
    const shown = Object.fromEntries(this.card.criteria.map((one) => [one.id, this.isMet(one)]));
    const items = given === undefined ? this.draft.items : [];
    return {
      answerKey: this.answerKey,
      points,
      comment,
      why,
      teaches,
      items,
      start,
      met: points === expected ? shown : met,
    };
  }

  private isMet(criterion: Criterion): boolean {
    return this.draft.met[criterion.id] ?? criterion.met;
  }

  private sum(ids: number[]): number {
    const applied = this.question.rubric.filter((item) => ids.includes(item.id));
    return applied.reduce((total, item) => total + item.points, 0);
  }

  private change(change: Partial<Draft>): void {
    this.draft = { ...this.draft, ...change };
    const saved = draftOf(this.card, this.question.maxPoints);
    const changed = Object.entries(this.draft).filter(
      ([field, value]) => !same(value, saved[field as keyof Draft]),
    );
    const isEdited = changed.some(([field]) => field !== "start");
    const kept = {
      ...Object.fromEntries(changed),
      // Or a colleague's rubric items would show through, and replace the points.
      ...(this.draft.points !== saved.points && {
        items: this.draft.items,
        start: this.draft.start,
      }),
      learners: this.learners,
      answerKey: this.answerKey,
    };
    keepDraft(this.id, this.learners[0], isEdited ? kept : undefined);
    if (this.isShown) $("unsaved").hidden = !isEdited;
  }

  private write(): void {
    if (!this.isShown) return;
    const { draft, question, card } = this;
    for (const field of ["points", "comment", "why"] as const) {
      if (input(field).value !== draft[field]) input(field).value = draft[field];
    }
    input("teaches").checked = draft.teaches;
    $("teaching").hidden = !question.canTeach;
    $("withdraw").hidden = !card.override;
    $("unsaved").hidden = !this.isUnsaved;
    fill($("out-of"), `of ${figure(question.maxPoints)}`);
    fill(
      $("criteria"),
      criteria(card, draft.met, (one) => this.flip(one)),
    );
    fill(
      $("comments"),
      question.comments.map((text, at) =>
        action(`${at + 1}. ${text}`, () => this.reuse(text), { title: text }),
      ),
    );
    this.rubric.draw(question.rubric, draft.items, draft.start);
  }
}
