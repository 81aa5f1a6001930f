/** What `lessonrun.learner` sends, and is sent. */

export type Answer = Record<string, unknown>;

/** A kind's `view()`, with its Markdown as HTML. Each control knows the rest of its own. */
export interface View {
  kind: string;
  prompt: string;
  promptHtml: string;
  /** By text, each label that has Markdown in it. */
  html: Record<string, string>;
  /** What the form says of how to answer. */
  guidance?: string;
  extraCredit?: boolean;
  title: string | null;
  points: number;
  field: string | null;
  /** For a part of a form. */
  name?: string;
  parts?: View[];
  ticks?: { id: string; text: string }[];
  /** The checkpoint in which the learner answers, if not in the form. */
  cell?: string;
}

export interface QuestionView extends View {
  id: string;
  heading: string;
  storageKey: string;
  deferred: boolean;
  preview: boolean;
  /** By kind, the script of a control that an installed package adds. */
  controls: Record<string, string>;
  /** Whoever made this view lacks the package of a kind in it. */
  lacksKind: boolean;
}

export interface Result {
  status: string;
  points?: number | null;
  maxPoints?: number;
  needsReview?: boolean;
  /** Whether it passes is only the prose scorer's best guess. */
  couldNotTell?: boolean;
  aiFeedback?: { title: string; text: string; type: string }[];
  criteria?: { title: string; evidence: string | null }[];
}

export interface QuestionState {
  answer: Answer;
  result: Result | null;
  resultIsForAnswer: boolean;
  codeHasChanged: boolean;
  givenBack: boolean;
  attemptsLeft: number | null;
  /** By text, each part of the feedback that has Markdown in it. */
  html: Record<string, string>;
  /** By what was typed as maths, how it was read. */
  typeset: Record<string, { html?: string; trouble?: string }>;
  hints: string[];
  hintsLeft: number;
  waitsFor: { name: string; text: string; isCell: boolean }[];
  offered: Record<string, string[]>;
  /** Only widgets have this, since only they make a separate file. */
  handInIsStale?: boolean;
  /** Why something that was submitted has yet to reach the class server. */
  trouble?: string | null;
  isOffline?: boolean;
  mark?: Mark | null;
}

/** What the work earned when it was graded, once staff have released that. */
export interface Mark {
  points: number | null;
  maxPoints: number;
  isProvisional: boolean;
  isExcused: boolean;
  remarks: NonNullable<Result["aiFeedback"]>;
  html: Record<string, string>;
  comment: string;
  /** Their request for a regrade, until it is answered. */
  request: string | null;
  wasRegraded: boolean;
}

/** How a lesson stands with the class server. */
export interface ClassState {
  due?: string | null;
  closes?: string | null;
  trouble: string | null;
  /** The seconds by which the server's clock is ahead. */
  clockAhead: number;
  isOutdated: boolean;
  marks: string | null;
}

export interface HandIn {
  file: string;
  at: string;
  current: boolean;
  warnings: string[];
  /** The class server's, once it has the hand-in. */
  receipt: string | null;
  remark: string;
}

export interface Standing {
  name: string;
  title: string;
  status: string;
  points: number | null;
  maxPoints: number;
  isExtra: boolean;
  html: Record<string, string>;
  provisional: boolean;
  answer: string;
  note: string;
}

export interface Progress {
  rows: Standing[];
  summary: string;
  handIn: HandIn | null;
  server?: ClassState;
  preview: boolean;
}

export interface Request {
  action: "look" | "journal" | "draft" | "submit" | "hint" | "say" | "hand-in" | "regrade";
  question?: string;
  answer?: Answer;
  text?: string;
}

export interface Reply {
  error?: string;
}

/** Says what a slow request is waiting for. */
export type OnWait = (text: string) => void;
