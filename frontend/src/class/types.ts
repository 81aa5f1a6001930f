/** What `lessonrun.server` tells the class page. */

export interface Times {
  opens: string | null;
  due: string | null;
  closes: string | null;
}

export interface Assignment extends Times {
  name: string;
  state: "not-open" | "not-begun" | "open" | "closed";
  timeLimit: string | null;
  lessons: { id: number; title: string; handedIn: string | null; hasMarks: boolean }[];
}

export interface Welcome {
  title: string;
  name: string;
  isStaff: boolean;
  isOnAHub: boolean;
  assignments: Assignment[];
}

export interface Course {
  lessons: (Times & { id: number; title: string; assignment: string })[];
  trouble: string | null;
  warnings: string[];
  queued: number;
  isGrading: boolean;
  gradingSaid: string;
  gradingFailed: boolean;
}

export interface Question {
  id: string;
  title: string;
  statuses: Record<string, number>;
  stuck: number;
  hinted: number;
  answers: { text: string; status: string; count: number }[];
}

export type Counts = "on-time" | "as-it-came" | "no";

export interface LateWork {
  person: number;
  name: string;
  until: number;
  came: string;
  /** When their own computer says that they did it. */
  written: string | null;
  end: string;
  hasDueDate: boolean;
  decision: { counts: Counts; who: string } | null;
  work: string[];
}

export interface People {
  notStarted: string[];
  working: string[];
  outOfTime: string[];
  handedIn: string[];
  stuck: { name: string; question: string; misses: number; hints: number; answer: string }[];
  late: LateWork[];
  regrades: { name: string; id: string; question: string; text: string }[];
}

export interface Room {
  enrolled: number;
  started: number;
  active: number;
  handedIn: number;
  ungraded: number;
  released: number;
  /** How many have had their marks hidden again, and are still locked out. */
  withdrawn: number;
  isGraded: boolean;
  hasVariants: boolean;
  undecided: number;
  regrades: number;
  questions: Question[];
  /** Only if names were asked for. */
  people?: People;
}

export type Held = "toReview" | "notHandedIn" | "working" | "ungraded" | "noGrade";
export type Released = Partial<Record<"released" | Held, number>>;
