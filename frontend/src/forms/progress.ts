/** The list of a lesson's questions, with what would be graded for each, and Hand in. */

import { Clock, drawClassStanding } from "./class";
import { button, type Child, fill, h, keepKeys, notice, redrawn, rich, rounded } from "./dom";
import type { OnWait, Progress, Reply, Standing } from "./types";
import { statusChip } from "./verdict";

export interface ProgressHost {
  handIn(onWait: OnWait): Promise<Reply>;
  download(): Promise<Reply>;
  goTo?(name: string): void;
  /** What to say until the learner has handed in. */
  advice: string;
}

export class ProgressCard {
  readonly element: HTMLElement;
  private readonly list = h("ol", { class: "lr-standings" });
  private readonly summary = h("p", { class: "lr-label" });
  private readonly clock = new Clock();
  private readonly bar = h("div");
  private readonly standing = h("div", { class: "lr-parts", role: "status" });
  private readonly trouble = h("div", { class: "lr-notice lr-error", role: "alert" });
  private readonly waiting = h("span", { class: "lr-muted", role: "status" });
  private readonly handIn = button("Hand in", () => this.onHandIn(), { class: "lr-primary" });
  private readonly download = button("Download", async () =>
    this.showTrouble((await this.host.download()).error),
  );
  private readonly redraw = { list: redrawn(this.list), standing: redrawn(this.standing) };

  constructor(
    private readonly host: ProgressHost,
    label: string,
  ) {
    this.element = h(
      "section",
      { class: "lr-card lr-form lr-summary", "aria-label": label },
      h("header", {}, h("b", {}, label)),
      this.clock.element,
      this.summary,
      h(
        "div",
        { class: "lr-total", "aria-hidden": "true" },
        h("div", { class: "lr-meter" }, this.bar),
      ),
      this.list,
      this.standing,
      h("div", { class: "lr-line" }, this.handIn, this.download, this.waiting),
      this.trouble,
    );
    keepKeys(this.element);
  }

  /** `warning` is for as long as something keeps the file from being saved. */
  update(progress: Progress, warning?: string): void {
    const { rows, handIn, preview, server } = progress;
    const done = rows.filter((row) =>
      ["correct", "submitted", "unsure", "marked"].includes(row.status),
    );
    this.bar.style.width = `${(100 * done.length) / (rows.length || 1)}%`;
    fill(this.summary, progress.summary);
    this.redraw.list(rows, () => rows.map((row) => this.drawRow(row)));
    this.redraw.standing([handIn, preview, warning, server], () =>
      warning ? notice("warning", "!", warning) : this.drawStanding(progress),
    );
    this.clock.follow(server);
    this.handIn.hidden = (preview && Boolean(this.host.goTo)) || Boolean(server?.marks);
    this.download.hidden = !handIn?.current || this.handIn.hidden || Boolean(handIn.receipt);
  }

  showTrouble(text: string | undefined): void {
    fill(this.trouble, text);
  }

  private async onHandIn(): Promise<void> {
    this.handIn.ariaDisabled = "true";
    this.showTrouble(undefined);
    const reply = await this.host.handIn((text) => fill(this.waiting, text));
    fill(this.waiting);
    this.handIn.ariaDisabled = "false";
    this.showTrouble(reply.error);
  }

  private drawRow(row: Standing) {
    const { goTo } = this.host;
    const points = `${row.points === null ? "–" : rounded(row.points)} / ${row.maxPoints}${row.isExtra ? " extra" : ""}`;
    const title = rich(row.html, row.title);
    return h(
      "li",
      {},
      goTo ? button(title, () => goTo(row.name), { class: "lr-link" }) : h("span", {}, title),
      h("span", { class: "lr-cost" }, points),
      h(
        "div",
        { class: "lr-line lr-small" },
        statusChip(row.status),
        row.provisional && "Provisional",
        row.answer && h("q", { class: "lr-muted" }, rich(row.html, row.answer)),
      ),
      row.note && h("div", { class: "lr-small lr-stale" }, row.note),
    );
  }

  private drawStanding({ handIn, preview, server }: Progress): Child {
    if (server) return drawClassStanding(server, handIn);
    if (preview) {
      return notice("plain", "✎", "This is the author's preview. It spends no attempts.");
    }
    if (!handIn) return h("p", { class: "lr-muted" }, this.host.advice);
    const file = h("code", {}, handIn.file);
    const when = new Date(handIn.at).toLocaleString([], {
      dateStyle: "medium",
      timeStyle: "short",
    });
    if (!handIn.current) {
      return notice(
        "warning",
        "!",
        `Out of date. Your work has changed since ${when}. Hand in and send it again.`,
      );
    }
    const warnings = h(
      "ul",
      {},
      handIn.warnings.map((text) => h("li", {}, text)),
    );
    const advice = "Mend these and hand in again, or send it as it is.";
    return [
      notice(
        "success",
        "✓",
        `Up to date (${when}). Now send `,
        file,
        " to your instructor, as your course asks.",
      ),
      handIn.warnings.length > 0 &&
        notice("warning lr-rehearsal", "!", h("b", {}, "Before you send it"), warnings, advice),
    ];
  }
}
