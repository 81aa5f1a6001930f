/** What a marker has entered and not saved. It outlives moving on, a reload and a dead server. */

import { stored } from "../forms/dom";
import type { Card } from "./types";

export interface Draft {
  points: string;
  comment: string;
  why: string;
  teaches: boolean;
  /** The criteria that the marker has decided. */
  met: Record<string, boolean>;
  items: number[];
  /** The points that the rubric items are added to. */
  start: number;
}

export function draftOf({ points, override }: Card, worth: number): Draft {
  const isFromFullMarks = override && override.start === override.max_points;
  return {
    points: points == null ? "" : String(points),
    comment: override?.comment ?? "",
    why: "",
    teaches: !override || override.teaches || override.pending,
    met: { ...override?.met },
    items: [...(override?.items ?? [])],
    start: isFromFullMarks ? worth : (override?.start ?? 0),
  };
}

/** A draft as it is kept, with whom it is for, and the answer as it stood when it was begun. */
export type Kept = Partial<Draft> & { learners: string[]; answerKey: string };

const STORE = `lessonrun-drafts ${location.pathname}${location.search}`;
const drafts = new Map<string, Kept>(
  stored(() => JSON.parse(sessionStorage.getItem(STORE) ?? "[]")) ?? [],
);

const placeOf = (question: string, learner: string) => JSON.stringify([question, learner]);

/** Only the fields that the marker changed are kept, so a regrade shows through the others. */
export function keptDraft(question: string, learner: string): Kept | undefined {
  return drafts.get(placeOf(question, learner));
}

export function keepDraft(question: string, learner: string, changes?: Kept): void {
  if (changes) drafts.set(placeOf(question, learner), changes);
  else drafts.delete(placeOf(question, learner));
  stored(() => sessionStorage.setItem(STORE, JSON.stringify([...drafts])));
}

export const hasDrafts = () => drafts.size > 0;
