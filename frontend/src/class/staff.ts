/** The staff's live page: one lesson at a time, with grading and the release of its marks. */

import { button, type Child, fill, h, plural, redrawn, stored } from "../forms/dom";
import { times } from "./learner";
import { waitingForStaff, whoIsWhere } from "./people";
import { question, totals } from "./room";
import { call } from "./server";
import type { Course, Held, Released, Room, Welcome } from "./types";

const KEEP_UP_MS = 2000;
const LESSON = "lessonrun-class-lesson";
const HELD: Record<Held, string> = {
  toReview: "with something still to review",
  notHandedIn: "who could still hand in, or whose teammate could",
  working: "whose time is not up",
  ungraded: "with work that is not graded yet",
  noGrade: "with no grade",
};

export class StaffPage {
  readonly element: Child;
  private readonly lesson = h("select", { "aria-label": "Lesson", onchange: () => this.turnTo() });
  private readonly names = h("input", { type: "checkbox", onchange: () => this.look() });
  private readonly verdicts = h("input", { type: "checkbox", onchange: () => this.look() });
  private readonly find = h("input", {
    type: "search",
    "aria-label": "Find a learner",
    placeholder: "Find a learner",
    hidden: true,
    oninput: () => this.draw(),
  });
  private readonly trouble = h("p", { class: "error", role: "alert" });
  private readonly news = h("p", { role: "status" });
  private readonly parts = {
    totals: h("div", { class: "totals" }),
    marking: h("section", { class: "card" }),
    waiting: h("div"),
    questions: h("div"),
    people: h("div"),
  };
  private readonly redraw = {
    lessons: redrawn(this.lesson),
    totals: redrawn(this.parts.totals),
    marking: redrawn(this.parts.marking),
    waiting: redrawn(this.parts.waiting),
    questions: redrawn(this.parts.questions),
    people: redrawn(this.parts.people),
  };
  private course?: Course;
  private room?: Room;
  /** Counts requests, so that a slow reply does not replace a later one. */
  private turn = 0;

  constructor(welcome: Welcome) {
    const { parts } = this;
    this.element = [
      h(
        "div",
        { class: "spread" },
        h("h1", {}, welcome.title),
        h("span", { class: "muted" }, welcome.name),
      ),
      h(
        "div",
        { class: "controls" },
        this.lesson,
        h("label", {}, this.names, " Show names"),
        h("label", {}, this.verdicts, " Show what is right"),
        this.find,
      ),
      this.trouble,
      parts.totals,
      parts.marking,
      this.news,
      parts.waiting,
      parts.questions,
      parts.people,
    ];
    void this.keepUp();
  }

  private get route(): string {
    return `lessons/${this.lesson.value}`;
  }

  private turnTo(): Promise<void> {
    fill(this.news);
    return this.look();
  }

  private async keepUp(): Promise<void> {
    if (!document.hidden || !this.room) await this.look();
    setTimeout(() => this.keepUp(), KEEP_UP_MS);
  }

  private async look(): Promise<void> {
    const turn = ++this.turn;
    if (!this.names.checked && this.room) this.room.people = undefined;
    this.draw(); // Names go at once, whatever the network does.
    try {
      const course = await call<Course>("course");
      this.offerLessons(course);
      const room = await call<Room>(`${this.route}/room${this.names.checked ? "?names=1" : ""}`);
      if (turn !== this.turn) return;
      Object.assign(this, { course, room });
      fill(
        this.trouble,
        course.trouble &&
          (room.people
            ? course.trouble
            : "The last change to the course is not being served. Show names to see why."),
      );
      this.draw();
    } catch (error) {
      fill(this.trouble, (error as Error).message);
    }
  }

  private offerLessons({ lessons }: Course): void {
    const chosen = this.lesson.value || stored(() => sessionStorage.getItem(LESSON));
    this.redraw.lessons(lessons, () =>
      lessons.map((one) =>
        h(
          "option",
          { value: one.id, selected: String(one.id) === chosen },
          [`${one.assignment}: ${one.title}`, ...times(one)].join(" · "),
        ),
      ),
    );
    stored(() => sessionStorage.setItem(LESSON, this.lesson.value));
  }

  private draw(): void {
    const { course, room, redraw } = this;
    if (!course || !room) return;
    const { questions, people, started, active, handedIn, ...marking } = room;
    const desk = `v1/desk/${this.lesson.value}/`;
    this.find.hidden = !people;
    redraw.totals([started, active, handedIn, room.enrolled], () => totals(room));
    redraw.marking([course, marking, desk, !people], () => this.marking(course, room, desk));
    redraw.waiting(
      [people?.late, people?.regrades],
      () =>
        people &&
        waitingForStaff(people, desk, ({ person, until }, counts) =>
          this.act(`${this.route}/late`, { person, until, counts }),
        ),
    );
    redraw.questions([questions, this.verdicts.checked], () =>
      questions.map((one) => question(one, room, this.verdicts.checked)),
    );
    redraw.people([people, this.find.value], () => people && whoIsWhere(people, this.find.value));
  }

  private marking(course: Course, room: Room, desk: string): Child {
    const isBusy = { "aria-disabled": String(course.isGrading) };
    const facts = [
      course.queued > 0 && `${plural(course.queued, "answer")} waiting to be checked`,
      room.ungraded > 0 && `${room.ungraded} to grade`,
      room.undecided > 0 && `${room.undecided} with work that came too late`,
      room.regrades > 0 && `${plural(room.regrades, "request")} for a regrade`,
      room.released > 0 && `marks released to ${room.released}`,
      course.gradingFailed && "grading stopped short",
    ];
    const said = [...course.warnings, course.gradingSaid].join("\n").trim();
    return [
      h(
        "div",
        { class: "controls" },
        button(course.isGrading ? "Grading…" : "Grade", () => this.act("grade"), isBusy),
        room.isGraded && [
          h("a", { href: desk }, "Marking desk"),
          button("Release marks", () => this.release(), isBusy),
        ],
        room.released > 0 && button("Withdraw marks", () => this.withdraw(false)),
        room.withdrawn > 0 && !room.released && button("Reopen", () => this.withdraw(true)),
        h("span", { class: "muted" }, facts.filter(Boolean).join(" · ")),
      ),
      !room.people &&
        (room.undecided > 0 || room.regrades > 0 || course.gradingFailed) &&
        h("p", { class: "doubtful" }, "Show names to see what waits for you."),
      room.people &&
        said &&
        h(
          "details",
          { open: course.gradingFailed },
          h("summary", {}, "Warnings, and what grading said"),
          h("pre", {}, said),
        ),
    ];
  }

  private async release(anyway = false): Promise<void> {
    if (!confirm("Show learners their marks and feedback? That also closes the lesson for them."))
      return;
    const done = await this.act<Released>(`${this.route}/release`, { anyway });
    if (!done) return;
    const causes = (Object.keys(HELD) as Held[])
      .filter((cause) => done[cause])
      .map((cause) => `${done[cause]} ${HELD[cause]}`);
    const more = (done.toReview ?? 0) + (done.notHandedIn ?? 0);
    fill(
      this.news,
      `Released to ${done.released}.`,
      causes.length > 0 && ` Held back: ${causes.join("; ")}. `,
      more > 0 && button(`Release to ${more} more anyway`, () => this.release(true)),
    );
  }

  private async withdraw(reopen: boolean): Promise<void> {
    const asked = reopen
      ? "Let those who still have time change their answers? They may have seen their feedback."
      : "Hide the marks again? The lesson stays closed.";
    if (confirm(asked)) await this.act(`${this.route}/withdraw`, { reopen });
  }

  private async act<Reply>(route: string, body: object = {}): Promise<Reply | undefined> {
    fill(this.news);
    try {
      const reply = await call<Reply>(route, body);
      await this.look();
      return reply;
    } catch (error) {
      fill(this.news, h("span", { class: "error" }, (error as Error).message));
    }
  }
}
