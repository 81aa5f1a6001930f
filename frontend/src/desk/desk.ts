/** The desk: which answer is on show, as the marker moves on and as other markers change it. */

import { fill, h, plural, same, stored, uniqueId } from "../forms/dom";
import { answer, described, history, showNotebook, whose } from "./card";
import { keepDraft, keptDraft } from "./drafts";
import { MarkForm } from "./form";
import { LearnerView } from "./learner";
import { drawGroups, drawMarkers, drawQuestions, members } from "./lists";
import { Marking } from "./marking";
import { $, areNamesHidden, figure, get, marker, post, rendered } from "./page";
import { type Group, isIn, Queue, type Share } from "./queue";
import { Rubric } from "./rubric";
import { Teaching } from "./teaching";
import type { Card, Changes, Overview } from "./types";

/** Where an `answerKey` has the answer's digest, and the question's points. */
const [ANSWER, WORTH] = [0, 3];
const PLACE = "lessonrun-place";

/** The answer on show, and the learners whom its mark is for. */
export interface Shown {
  queue: Queue;
  learners: [string, ...string[]];
  /** Their group as it was shown. A colleague's mark takes a learner out of it. */
  group?: string;
  card: Card;
  form: MarkForm;
}

export class Desk {
  shown?: Shown;
  share: Share = [0, 1];
  readonly marking = new Marking(this);
  readonly teaching = new Teaching(() => this.keepUp());
  readonly learner = new LearnerView((question, learner) => this.open(question, learner));
  private rubric = new Rubric(
    (item) => this.shown?.form.toggle(item),
    (change) => this.marking.changeItem(change),
  );
  private tab = remembered("lessonrun-tab", uniqueId());
  private isSplitting = false;
  private isKeepingUp = false;
  /** Counts requests to show an answer, so that a slow one does not replace a later one. */
  turn = 0;
  private settledTurn = 0;

  constructor(
    public overview: Overview,
    public queue: Queue,
  ) {}

  static async start(overview: Overview, wanted: string): Promise<Desk> {
    const { questions } = overview;
    const first =
      questions.find((one) => one.id === wanted) ?? questions.find((one) => one.waiting);
    const desk = new Desk(overview, await Queue.load((first ?? questions[0])?.id ?? ""));
    const group =
      first?.id === wanted &&
      desk.queue.groups[desk.queue.indexOf(stored(() => sessionStorage.getItem(PLACE)) ?? "")];
    await (group ? desk.showGroup(desk.queue, group) : desk.open(desk.queue.id));
    desk.teaching.soon(desk.queue.all.length);
    return desk;
  }

  /** Open a question, at a learner's answer or else at the first that waits. */
  async open(id: string, learner = this.learner.key): Promise<void> {
    const queue = id === this.queue.id ? this.queue : await Queue.load(id);
    const own = queue.entry(learner ?? "");
    if (own) {
      const mates = queue.all.filter(
        (one) => own.team && one.team === own.team && one.group === own.group,
      );
      return this.show(
        queue,
        [...new Set([own, ...mates])].map(({ key }) => key),
      );
    }
    queue.markers = (await this.checkIn(queue)).markers;
    await this.showGroup(queue, queue.nextWaiting(-1, this.share) ?? queue.groups[0]);
  }

  stepQuestion(by: number): Promise<void> {
    const { questions } = this.overview;
    const at = questions.findIndex((one) => one.id === this.queue.id);
    return this.open(questions.at((at + by) % questions.length)?.id ?? this.queue.id);
  }

  step(by: number): Promise<void> {
    const { groups } = this.queue;
    return this.showGroup(this.queue, groups.at((this.position + by) % groups.length));
  }

  /** Fetch what the other markers and any regrade have changed. */
  async keepUp(): Promise<void> {
    if (this.isKeepingUp || this.marking.isSaving) return;
    this.isKeepingUp = true;
    try {
      const { queue, turn } = this;
      const changes = await this.checkIn(queue);
      const isRegraded = changes.revision !== queue.revision && !changes.isGrading;
      if (changes.isGrading || $("news").dataset.isGrading) {
        fill($("news"), changes.isGrading && "A regrade is running. You can go on marking.");
        $("news").dataset.isGrading = changes.isGrading ? "yes" : "";
      }
      if (isRegraded || (changes.elsewhere && queue.all.length < 500)) {
        this.overview = await get<Overview>("overview");
      }
      const isGone = !this.overview.questions.some((one) => one.id === queue.id);
      if (isGone) return await this.stepQuestion(1);
      const fresh = isRegraded ? await Queue.load(queue.id) : queue;
      if (
        queue !== this.queue ||
        this.marking.isSaving ||
        turn !== this.turn ||
        turn !== this.settledTurn
      )
        return;
      this.follow(fresh, changes, isRegraded);
      const isTouched = changes.entries.some(({ key }) => this.shown?.learners.includes(key));
      if (isRegraded || isTouched) await this.refresh();
    } finally {
      this.isKeepingUp = false;
    }
  }

  draw(): void {
    const { queue, shown, overview } = this;
    const here = overview.questions.find((one) => one.id === queue.id);
    const left = queue.waiting;
    if (here) here.waiting = left;
    drawQuestions(overview, queue, (id) => this.open(id));
    drawMarkers(overview, queue);
    drawGroups(queue, this.position, (group) => this.showGroup(queue, group));
    const mine = queue.all.filter((one) => one.waiting && isIn(this.share, one)).length;
    const part = this.share[1] > 1 && left ? `, ${mine || "none"} in your part` : "";
    const place = `Answer ${this.position + 1} of ${queue.groups.length}`;
    fill($("progress"), `${place} · ${left || "none"} left to review${part}`);
    $("marking").hidden = !shown;
    $("notebook").hidden = !shown || areNamesHidden();
    if (shown) this.drawWhose(shown);
  }

  showNotebook(): Promise<void> | undefined {
    const { shown } = this;
    if (!shown || !$<HTMLDetailsElement>("notebook").open || areNamesHidden()) return;
    return showNotebook(shown.queue.id, shown.learners[0], () => this.shown === shown);
  }

  /** Whether the answer on show is about to be replaced. */
  get isBusy(): boolean {
    return this.marking.isSaving || this.turn !== this.settledTurn;
  }

  get position(): number {
    return this.queue.indexOf(this.shown?.learners[0]);
  }

  checkIn(queue: Queue): Promise<Changes> {
    const open = queue === this.queue && queue.entry(this.shown?.learners[0] ?? "");
    const place = { marker: marker(), question: queue.id, answer: open ? open.answer : "" };
    return post<Changes>("changes", { ...place, tab: this.tab, seen: queue.seen });
  }

  private follow(queue: Queue, changes: Changes, isRegraded: boolean): void {
    const hasNews = isRegraded || changes.entries.length > 0 || changes.elsewhere;
    const haveMoved = !same(queue.markers, changes.markers);
    if (!isRegraded) {
      queue.update(changes.entries);
      queue.seen = changes.seen;
    }
    queue.markers = changes.markers;
    this.queue = queue;
    if (!same(queue.question.rubric, changes.rubric)) {
      queue.question.rubric = changes.rubric;
      const before = this.shown?.form.points;
      this.shown?.form.followRubric();
      const now = this.shown?.form.points;
      if (before !== now) fill($("news"), `The rubric has changed, and now gives ${figure(now)}.`);
    }
    if (hasNews || haveMoved) this.draw();
  }

  showGroup(queue: Queue, group?: Group): Promise<void> {
    // What was typed for one of them must not go to the rest unnoticed.
    const keys = group?.map(({ key }) => key) ?? [];
    const chosen = keys.map((key) => keptDraft(queue.id, key)?.learners).find(Boolean);
    const still = chosen?.filter((key) => keys.includes(key));
    return this.show(queue, still?.length ? still : keys);
  }

  async show(queue: Queue, [first, ...others]: string[]): Promise<void> {
    const turn = ++this.turn;
    try {
      const card = first && (await get<Card>("answer", { question: queue.id, learner: first }));
      if (turn !== this.turn) return;
      if (queue !== this.queue) this.rubric.close();
      this.queue = queue;
      this.isSplitting &&= queue.indexOf(first) === this.position;
      for (const id of ["trouble", "news"]) fill($(id));
      $("conflict").hidden = true;
      if (document.activeElement?.closest("#mark, #find"))
        (document.activeElement as HTMLElement).blur();
      this.take(first && card ? { learners: [first, ...others], card } : undefined);
      if (queue.question.isTask) $<HTMLDetailsElement>("notebook").open = true;
      fill($("notebook").lastElementChild as HTMLElement);
      this.showNotebook()?.catch(() => undefined);
      if (!this.isKeepingUp) setTimeout(() => this.keepUp().catch(() => undefined));
    } finally {
      if (turn === this.turn) this.settledTurn = turn;
    }
  }

  private take(next?: Pick<Shown, "learners" | "card">): void {
    const { queue } = this;
    const { question } = queue;
    this.shown?.form.leave();
    this.shown = next && {
      ...next,
      queue,
      group: queue.entry(next.learners[0])?.group,
      form: new MarkForm(queue.id, next.learners, next.card, question, this.rubric),
    };
    if (this.learner.key && !next?.learners.includes(this.learner.key)) void this.learner.show("");
    const [stands, given] = [next?.card.points, this.shown?.form.points];
    if (next?.card.override && !this.shown?.form.isUnsaved && stands !== given) {
      fill($("news"), `It stands at ${figure(stands)}. The rubric now gives ${figure(given)}.`);
    }
    stored(() => sessionStorage.setItem(PLACE, next?.learners[0] ?? ""));
    window.history.replaceState(null, "", `#${encodeURIComponent(queue.id)}`);
    const note = (label: string, html: string | null) =>
      html && h("div", { class: "comment muted" }, label, rendered("span", html));
    fill(
      $("prompt"),
      h("h2", {}, this.overview.questions.find((one) => one.id === queue.id)?.title),
      rendered("div", next?.card.ownPromptHtml || question.promptHtml),
      note("Guide: ", question.guideHtml),
      note("Key: ", question.keyHtml),
    );
    fill($("whose"));
    fill($("answer"), next ? answer(next.card, question) : "Nobody has this question to answer.");
    fill(
      $("history"),
      next &&
        history(
          next.card,
          next.learners.length > 1 &&
            !areNamesHidden() &&
            (queue.entry(next.learners[0])?.name ?? ""),
          () => this.marking.undo(),
        ),
    );
    this.draw();
  }

  private drawWhose({ learners, card }: Shown): void {
    const { queue } = this;
    const chosen = learners.flatMap((key) => queue.entry(key) ?? []);
    const choosing = {
      isOpen: this.isSplitting,
      onOpen: (isOpen: boolean) => Object.assign(this, { isSplitting: isOpen }),
      choose: (keys: string[]) => this.choose(keys),
      showAll: (key: string) => this.learner.show(key),
    };
    fill(
      $("whose"),
      whose(chosen, card, chosen[0] ? queue.markersOf(chosen[0]) : []),
      members(queue.groups[this.position] ?? [], learners, choosing),
    );
    const readers = learners.length > 1 ? `all ${learners.length} learners` : "the learner";
    fill($("comment-for"), `Comment, for ${readers}`);
  }

  /** Change whom the mark is for. What has been typed goes along. */
  private async choose(learners: string[]): Promise<void> {
    const { queue, shown } = this;
    const draft = shown && keptDraft(queue.id, shown.learners[0]);
    if (shown && draft && learners[0]) {
      keepDraft(queue.id, shown.learners[0]);
      keepDraft(queue.id, learners[0], { ...draft, learners });
    }
    await this.show(queue, learners);
  }

  /** Look again at the answer on show, and say so if a colleague or a regrade has changed it. */
  async refresh(): Promise<void> {
    const { shown, queue, turn } = this;
    if (!shown || !queue.entry(shown.learners[0])) return this.showGroup(queue, queue.groups[0]);
    if (await this.stayWithTheRest(shown)) return;
    const card = await get<Card>("answer", { question: queue.id, learner: shown.learners[0] });
    if (turn !== this.turn || this.marking.isSaving) return;
    const group = queue.entry(shown.learners[0])?.group;
    const [, ...others] = shown.learners.filter((key) => queue.entry(key)?.group === group);
    const latest = card.history.at(-1);
    const isNews = latest && latest.id !== shown.card.history.at(-1)?.id;
    const [before, now] = [shown.form.answerKey, card.answerKey].map((key) => key.split(":"));
    const isChanged = [ANSWER, WORTH].some((part) => before?.[part] !== now?.[part]);
    this.take({ learners: [shown.learners[0], ...others], card });
    // A key pressed just as the page changes was meant for what was there, and must be refused.
    if (this.shown) this.shown.form.answerKey = shown.form.answerKey;
    if (isNews) fill($("news"), `While you had this open: ${described(latest)}`);
    else if (isChanged) fill($("news"), "A regrade has changed this answer, or what it is worth.");
    else if (card.automatic !== shown.card.automatic) {
      fill($("news"), `The scorer's points for this answer are now ${figure(card.automatic)}.`);
    }
  }

  /** If a colleague has marked some of the learners on show, go on with the others. */
  async stayWithTheRest({ learners, group }: Shown): Promise<boolean> {
    const rest = learners.filter((key) => this.queue.entry(key)?.group === group);
    if (!rest.length || rest.length === learners.length) return false;
    await this.choose(rest);
    const gone = plural(learners.length - rest.length, "learner");
    fill($("news"), `While you had this open, ${gone} left the group. Your mark is for the rest.`);
    return true;
  }
}

function remembered(name: string, fresh: string): string {
  const value = stored(() => sessionStorage.getItem(name)) ?? fresh;
  stored(() => sessionStorage.setItem(name, value));
  return value;
}
