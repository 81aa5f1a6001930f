/** One question's answers in groups, and the rule for which comes next. */

import { get } from "./page";
import type { Entry, Place, Progress, Question } from "./types";

export type Group = [Entry, ...Entry[]];
/** A marker's part of the queue: which, from 0, and of how many. */
export type Share = [number, number];

export class Queue {
  readonly question: Question;
  seen: number;
  revision: number;
  groups: Group[] = [];
  /** Where the other markers are. */
  markers: Place[] = [];
  /** In the order that they first came in, so that marking moves nothing in the list. */
  private entries: Map<string, Entry>;

  constructor(
    readonly id: string,
    reply: Progress & { question: Question; entries: Entry[] },
  ) {
    ({ question: this.question, seen: this.seen, revision: this.revision } = reply);
    this.entries = new Map(reply.entries.map((entry) => [entry.key, entry]));
    this.update([]);
  }

  static async load(question: string): Promise<Queue> {
    return new Queue(question, await get("entries", { question }));
  }

  update(entries: Entry[]): void {
    for (const entry of entries) this.entries.set(entry.key, entry);
    const groups = new Map<string, Group>();
    for (const entry of this.entries.values()) {
      const group = groups.get(entry.group);
      if (group) group.push(entry);
      else groups.set(entry.group, [entry]);
    }
    this.groups = [...groups.values()];
  }

  get all(): Entry[] {
    return [...this.entries.values()];
  }

  get waiting(): number {
    return this.all.filter((entry) => entry.waiting).length;
  }

  entry(learner: string): Entry | undefined {
    return this.entries.get(learner);
  }

  indexOf(learner?: string): number {
    const wanted = this.entry(learner ?? "")?.group;
    return this.groups.findIndex(([first]) => first.group === wanted);
  }

  /** The others who have this answer open. */
  markersOf({ answer }: Entry): string[] {
    const here = this.markers.filter((one) => one.question === this.id && one.answer === answer);
    return [...new Set(here.map((one) => one.marker))];
  }

  /** The next waiting answer in a marker's share, if possible one that nobody else has open. */
  nextWaiting(after: number, share: Share): Group | undefined {
    const around = [...this.groups.slice(after + 1), ...this.groups.slice(0, after + 1)];
    const mine = around.filter(([first]) => first.waiting && isIn(share, first));
    const free = mine.filter(([first]) => !this.markersOf(first).length);
    // A colleague is about to take the one after theirs, so start further along.
    const isCrowded = after < 0 && free.length < mine.length;
    return free[isCrowded ? Math.floor(free.length / 2) : 0] ?? mine[0];
  }
}

export function isIn([part, parts]: Share, { answer }: Entry): boolean {
  return Number.parseInt(answer.slice(0, 8), 16) % parts === part;
}
