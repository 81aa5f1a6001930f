/** What the desk's routes send. Fields that end in `Html` are rendered and sanitised there. */

export interface Overview {
  /** Who is marking, unless they say otherwise. */
  who: string;
  title: string;
  questions: { id: string; title: string; waiting: number }[];
  held: string[];
}

export interface Item {
  countsDown: boolean;
  id: number;
  text: string;
  points: number;
}

export interface Question {
  promptHtml: string;
  guideHtml: string | null;
  keyHtml: string | null;
  maxPoints: number;
  isCode: boolean;
  isTask: boolean;
  canTeach: boolean;
  comments: string[];
  rubric: Item[];
}

/** One learner's answer, in brief. Those with the same `group` are marked together. */
export interface Entry {
  key: string;
  name: string;
  team: string;
  group: string;
  /** The same for answers that read alike, whatever their marks. */
  answer: string;
  points: number | null;
  waiting: boolean;
  status: string;
  marker: string | null;
  preview: string;
  hasRequest: boolean;
  teachesMost?: boolean;
}

export interface Mark {
  id: number;
  points: number | null;
  max_points: number;
  automatic: number | null;
  items: number[];
  start: number;
  met: Record<string, boolean>;
  follows_rubric: boolean;
  teaches: boolean;
  pending: boolean;
  comment: string;
  who: string;
  at: string;
  why: string;
}

/** The marks that others have made since the page saw an answer. */
export interface Conflict {
  marks: Mark[];
  seen: number;
}

export interface Criterion {
  id: string;
  title: string;
  verdict: "met" | "not-met" | "doubtful";
  met: boolean;
  place: string;
  point: string;
  isPitfall: boolean;
}

export interface Card {
  /** The learner's request for a regrade. */
  request: string | null;
  answerKey: string;
  seen: number;
  status: string;
  points: number | null;
  automatic?: number | null;
  waiting: boolean;
  outdated: string | null;
  override: Mark | null;
  history: Mark[];
  ownPromptHtml?: string | false;
  text: [string, boolean][];
  textHtml?: string[];
  mathsHtml?: string;
  cellsHtml?: string;
  outputsHtml?: string;
  savedOutputsHtml?: string;
  criteria: Criterion[];
  remarksHtml: string[];
}

/** How far the gradebook had got when a reply was made. */
export interface Progress {
  seen: number;
  revision: number;
  isGrading: boolean;
}

export interface Place {
  marker: string;
  question: string;
  answer: string;
}

export interface Changes extends Progress {
  markers: Place[];
  entries: Entry[];
  elsewhere: boolean;
  rubric: Item[];
}

export interface Learner {
  key: string;
  name: string;
  status: string;
  points: number | null;
  maxPoints: number;
  file: string;
  notes: string[];
  teammates: string[];
  questions: {
    id: string;
    title: string;
    points: number | null;
    maxPoints: number;
    excused: boolean;
    waiting: boolean;
    marker: string | null;
    comment: string;
    text: string;
  }[];
}

export interface Move {
  learner: string;
  question: string;
  text: string;
  points: [number | null, number | null];
  waiting: [boolean, boolean];
}
