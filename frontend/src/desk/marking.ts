/** Change marks from the desk: save one, settle a conflict, undo, or change the rubric. */

import { fill, h, plural } from "../forms/dom";
import { described } from "./card";
import type { Desk, Shown } from "./desk";
import { keepDraft } from "./drafts";
import { $, action, areNamesHidden, figure, marker, post, Refusal } from "./page";
import { type Group, Queue } from "./queue";
import type { ItemChange } from "./rubric";
import type { Conflict, Entry, Item } from "./types";

export class Marking {
  isSaving = false;

  constructor(private readonly desk: Desk) {}

  /** Save the mark on show. A second press, while it is being saved, does nothing. */
  async save(points?: number | null, overrules = false): Promise<void> {
    const { shown } = this.desk;
    if (!shown || this.desk.isBusy) return;
    this.isSaving = true;
    try {
      const decision = await shown.form.decision(points);
      const { queue, learners } = shown;
      const [turn, after] = [this.desk.turn, queue.groups[this.desk.position + 1]];
      const { entries } = await post<{ entries: Entry[] }>("mark", {
        ...decision,
        question: queue.id,
        learners,
        marker: marker(),
        askFirst: true,
        alone: true,
        overrules,
      });
      for (const learner of learners) keepDraft(queue.id, learner);
      const { comments } = queue.question;
      const comment = decision.comment.trim();
      if (comment && !comments.includes(comment)) comments.push(comment);
      this.took(queue, entries);
      if (turn === this.desk.turn) await this.moveOn(shown, decision.points === null, after);
      this.saySaved(shown, decision.points);
    } catch (error) {
      await this.refused(error, shown, points);
    } finally {
      this.isSaving = false;
    }
  }

  /** A stray key can give a mark, so each is named, with the way back to it. */
  private saySaved({ queue, learners }: Shown, points: number | null): void {
    const name = !areNamesHidden() && learners.length === 1 && queue.entry(learners[0])?.name;
    const whose = name || plural(learners.length, "learner");
    const back = () =>
      queue === this.desk.queue
        ? this.desk.show(queue, learners)
        : this.desk.open(queue.id, learners[0]);
    const done = points === null ? "Withdrew the mark" : `Saved ${figure(points)}`;
    fill($("saved"), `${done} for ${whose}. `, action("Go back", back, { class: "link" }));
  }

  private async refused(error: unknown, shown: Shown, points?: number | null): Promise<void> {
    if (!(error instanceof Refusal) || this.desk.shown !== shown) throw error;
    if (error.conflict) return this.showConflict(error.conflict, shown, points);
    if (error.isStale) {
      this.desk.queue = await Queue.load(shown.queue.id);
      const { groups } = this.desk.queue;
      const group = groups[this.desk.queue.indexOf(shown.learners[0])];
      const still = group?.map(({ key }) => key).filter((key) => shown.learners.includes(key));
      await (still
        ? this.desk.show(this.desk.queue, still)
        : this.desk.showGroup(this.desk.queue, groups[0]));
      if (still) this.desk.shown?.form.acknowledge();
    }
    throw error;
  }

  private showConflict(conflict: Conflict, shown: Shown, points?: number | null): void {
    const { queue, learners } = shown;
    const keepTheirs = async () => {
      queue.update((await this.desk.checkIn(queue)).entries);
      if (await this.desk.stayWithTheRest(shown)) return this.save(points);
      keepDraft(queue.id, learners[0]);
      await this.desk.showGroup(
        queue,
        queue.nextWaiting(this.desk.position, this.desk.share) ?? queue.groups[this.desk.position],
      );
    };
    const useMine = async () => {
      if (!this.desk.shown) return;
      this.desk.shown.form.acknowledge(conflict.seen);
      await this.save(points, true);
    };
    fill(
      $("conflict"),
      h("p", {}, h("b", {}, "Your mark is not saved yet."), " This was marked meanwhile:"),
      conflict.marks.map((theirs) => h("p", { class: "comment" }, described(theirs))),
      h(
        "div",
        { class: "controls" },
        action("Keep theirs", keepTheirs),
        action("Use mine", useMine),
      ),
    );
    $("conflict").hidden = false;
    $("conflict").scrollIntoView({ block: "nearest" });
  }

  private took(queue: Queue, entries: Entry[]): void {
    queue.update(entries);
    this.desk.teaching.soon(queue.all.length);
    this.desk.learner.show().catch(() => undefined);
  }

  private async moveOn({ queue, learners, card }: Shown, stays: boolean, after?: Group) {
    const at = queue.indexOf(learners[0]);
    const isSingledOut = learners.includes(this.desk.learner.key ?? "");
    if (stays || isSingledOut) return this.desk.show(queue, learners);
    const waiting = card.waiting && queue.nextWaiting(at, this.desk.share);
    if (waiting) return this.desk.showGroup(queue, waiting);
    const elsewhere = this.desk.overview.questions.find(
      (one) => one.waiting && one.id !== queue.id,
    );
    if (card.waiting && elsewhere) return this.desk.open(elsewhere.id);
    const next = !card.waiting && after && queue.groups[queue.indexOf(after[0].key)];
    return next ? this.desk.showGroup(queue, next) : this.desk.show(queue, learners);
  }

  async undo(): Promise<void> {
    if (!this.desk.shown) return;
    const { queue, learners, card } = this.desk.shown;
    const asked = { question: queue.id, learners, seen: card.seen, marker: marker() };
    this.took(queue, (await post<{ entries: Entry[] }>("undo", asked)).entries);
    const group = queue.entry(learners[0])?.group;
    await this.desk.show(
      queue,
      learners.filter((key) => queue.entry(key)?.group === group),
    );
  }

  async changeItem(change: ItemChange): Promise<void> {
    const { queue } = this.desk;
    const asked = { ...change, question: queue.id, marker: marker() };
    const reply = await post<{ id: number; marks: number; rubric: Item[] }>("rubric", asked);
    queue.question.rubric = reply.rubric;
    fill($("trouble"));
    if (!change.id)
      return this.desk.shown?.form.toggle(reply.rubric.find(({ id }) => id === reply.id));
    this.took(queue, (await this.desk.checkIn(queue)).entries);
    await this.desk.refresh();
    this.desk.shown?.form.followRubric();
    fill($("news"), `That changed ${plural(reply.marks, "mark")}.`);
  }
}
