/** What the progress panel says of the class server: the time left, the receipt and the marks. */

import { type Child, fill, h, notice } from "./dom";
import type { ClassState, HandIn } from "./types";

const COUNTDOWN_MS = 3 * 3600_000;

export const shownTime = (time: string) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** The due and closing times, by the server's clock. It counts down through the last hours. */
export class Clock {
  readonly element = h("p", { class: "lr-clock", role: "timer", hidden: true });
  private state?: ClassState;
  private timer?: number;

  follow(state: ClassState | undefined): void {
    this.state = state;
    this.tick();
  }

  private tick(): void {
    clearTimeout(this.timer);
    const { due, closes, clockAhead = 0, marks } = this.state ?? {};
    const left = closes ? Date.parse(closes) - Date.now() - 1000 * clockAhead : Infinity;
    const closing =
      left <= 0
        ? "Closed. What you do now counts only if your instructor accepts it."
        : left < COUNTDOWN_MS
          ? `${new Date(left).toISOString().slice(11, 19).replace(/^00:/, "")} left`
          : closes && `Closes ${shownTime(closes)}`;
    const said = [due && left > 0 && `Due ${shownTime(due)}`, closing].filter(Boolean);
    this.element.hidden = !said.length || Boolean(marks);
    fill(this.element, said.join(" · "));
    if (left > 0 && left < Infinity) {
      this.timer = setTimeout(() => this.element.isConnected && this.tick(), 1000);
    }
  }
}

export function drawClassStanding(server: ClassState, handIn: HandIn | null): Child {
  if (server.marks) return notice("success", "✓", h("b", {}, "Your marks are out: "), server.marks);
  const outdated =
    "The lesson has been changed. Get the update, at the top of the notebook or with `lessonrun start`.";
  return [
    server.trouble &&
      notice("warning", "!", `${server.trouble} Your work is kept on this computer.`),
    server.isOutdated && notice("warning", "↻", outdated),
    handIn
      ? drawHandIn(handIn)
      : h("p", { class: "lr-muted" }, "Press Hand in when you have finished."),
  ];
}

function drawHandIn({ receipt, remark, current, warnings }: HandIn): Child {
  if (!receipt) {
    return notice(
      "warning",
      "↑",
      "Not handed in yet. It is sent as soon as the class server answers.",
    );
  }
  const code = h("code", {}, receipt);
  if (!current) {
    return notice(
      "warning",
      "!",
      "Your work has changed since the receipt ",
      code,
      ". Hand in again.",
    );
  }
  const items = warnings.map((text) => h("li", {}, text));
  return [
    notice("success", "✓", h("b", {}, "Handed in."), " Your receipt is ", code, `. ${remark}`),
    items.length > 0 &&
      notice(
        "warning lr-rehearsal",
        "!",
        h("b", {}, "This may cost you marks"),
        h("ul", {}, items),
        "You can mend it, and hand in again.",
      ),
  ];
}
