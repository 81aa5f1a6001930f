/** Draw a lesson in its notebook: a form for each question, and none of the plumbing. */

import { type Cell, CodeCell } from "@jupyterlab/cells";
import { NotebookActions } from "@jupyterlab/notebook";
import { Signal } from "@lumino/signaling";
import { authored, button, type Child, h, notice } from "../forms/dom";
import { ProgressCard } from "../forms/progress";
import { QuestionForm } from "../forms/question";
import type { OnWait, QuestionView, Reply } from "../forms/types";
import { CellView } from "./cell";
import { isReleased, roleOf } from "./notebook";
import { mistakeNote, outdatedNote, UPDATE_NOTE, updateNote } from "./notices";
import { unrunAbove } from "./running";
import { Saving, type SavingOptions } from "./saving";
import { callServer } from "./server";
import type { Sitting } from "./sitting";

interface Drawn {
  view: CellView;
  /** The view that its form was drawn from. */
  from?: string;
  form?: QuestionForm;
  card?: ProgressCard;
  /** It has failed, while cells above it had not run. */
  isOutOfOrder?: boolean;
  trouble?: string;
}

export class LessonView {
  /** For the side panel. */
  readonly progress: ProgressCard;
  private readonly drawn = new Map<Cell, Drawn>();
  private readonly saving: Saving;
  /** The panels wait meanwhile, so as not to say "up to date" before the file is. */
  private isHandingIn = false;

  constructor(
    private readonly sitting: Sitting,
    options: Omit<SavingOptions, "flush">,
  ) {
    const { panel } = sitting;
    const flush = () => Promise.all(Array.from(this.drawn.values(), ({ form }) => form?.flush()));
    this.saving = new Saving(sitting, { ...options, flush });
    this.progress = this.progressCard("Your progress");
    sitting.changed.connect(this.draw, this);
    panel.context.model.metadataChanged.connect(this.draw, this);
    // The widget of a new cell is made by a listener of the same signal.
    panel.context.model.cells.changed.connect(() => queueMicrotask(() => this.draw()), this);
    NotebookActions.executed.connect(
      (_, { cell, error }) => this.onExecuted(cell, error?.errorName),
      this,
    );
    panel.content.node.addEventListener("input", ({ target }) => {
      if ((target as Element).closest(".lr-form")) this.saving.touch();
    });
    this.draw();
  }

  dispose(): void {
    Signal.clearData(this);
    for (const cell of this.drawn.keys()) this.forget(cell);
  }

  private draw(): void {
    const { panel, overview } = this.sitting;
    if (panel.isDisposed) return;
    const cells = panel.content.widgets;
    for (const cell of this.drawn.keys()) if (!cells.includes(cell)) this.forget(cell);
    const top = cells.find((cell) => roleOf(cell.model) === "set-up") ?? cells[0];
    for (const cell of cells) this.drawCell(cell, cell === top);
    if (!overview || this.isHandingIn) return;
    for (const { card } of [{ card: this.progress }, ...this.drawn.values()])
      card?.update(overview.progress, this.sitting.serverTrouble ?? this.saving.trouble);
  }

  private drawCell(cell: Cell, isTop: boolean): void {
    const { panel, outline, kernelOutline, overview } = this.sitting;
    const released = isReleased(panel.context.model);
    const drawn = this.drawn.get(cell) ?? {
      view: new CellView(cell, released, () => this.run(cell)),
    };
    this.drawn.set(cell, drawn);
    const role = roleOf(cell.model);
    drawn.view.hidePlumbing(released && Boolean(role));
    const name = outline?.cells.find(({ id }) => id === cell.model.id)?.name;
    const lacksKind = role === "question" && outline?.views[String(name)]?.lacksKind;
    const knowing = (lacksKind && kernelOutline) || outline;
    const mistake = knowing?.cells.find(({ id }) => id === cell.model.id)?.mistake;
    const view = role === "question" ? knowing?.views[String(name)] : undefined;

    if (view?.lacksKind && !kernelOutline) this.drawWaiting(drawn, view);
    else if (view && !(mistake && (view.lacksKind || !released))) this.drawForm(drawn, view);
    else if (role === "hand-in" && overview) {
      drawn.card ??= this.progressCard("Progress and hand-in");
      drawn.view.show(drawn.card.element);
    } else this.clear(drawn);

    const shown = lacksKind && !kernelOutline && released ? null : mistake;
    const source = shown ? cell.model.sharedModel.getSource() : "";
    const top = isTop ? this.topNotes() : undefined;
    drawn.view.redrawNotes([shown, source, top?.data, drawn.isOutOfOrder, drawn.trouble], () => {
      const notes = [
        shown && (released ? damagedNote(shown) : mistakeNote(shown, source)),
        top?.draw(),
        drawn.isOutOfOrder && this.orderNote(cell),
        drawn.trouble && notice("error", "!", drawn.trouble),
      ].flat();
      return notes.some(Boolean) && h("div", { class: "lr-card lr-bare" }, notes);
    });
  }

  private drawForm(drawn: Drawn, view: QuestionView): void {
    const state = this.sitting.overview?.questions[view.id];
    const from = JSON.stringify(view);
    if (!state) return;
    if (drawn.from === from) {
      drawn.form?.update(state);
      return;
    }
    this.clear(drawn);
    drawn.from = from;
    try {
      drawn.form = new QuestionForm(view, state, {
        request: (request, onWait) => this.sitting.request(request, onWait),
        notebook: {
          goTo: (name) => this.goTo(name),
          run: (name, onWait) => this.sitting.run(name, onWait),
        },
      });
      drawn.view.show(drawn.form.element);
    } catch (error) {
      drawn.view.show(h("div", { class: "lr-card lr-bare" }, damagedNote(String(error))));
    }
  }

  /** Show the prompt of a question whose form has to come from the kernel. */
  private drawWaiting(drawn: Drawn, view: QuestionView): void {
    const said =
      this.sitting.kernelTrouble ?? "This question's form will appear when the kernel is ready.";
    if (drawn.from === said) return;
    this.clear(drawn);
    drawn.from = said;
    const prompt = authored("div", view.promptHtml, { class: "lr-prose lr-prompt" });
    drawn.view.show(
      h("div", { class: "lr-card" }, h("b", {}, view.heading), prompt, notice("plain", "…", said)),
    );
  }

  private topNotes(): { data: unknown; draw(): Child } {
    const { panel, missingFiles, serverTrouble, kernelTrouble, outline } = this.sitting;
    const { model } = panel.context;
    const server = this.sitting.overview?.progress.server;
    const troubles = [
      serverTrouble,
      this.saving.trouble,
      missingFiles,
      kernelTrouble,
      server?.trouble,
    ];
    const place = server ? "here and on the class server" : "in this notebook";
    const status =
      isReleased(model) &&
      !serverTrouble &&
      (outline ? `Your answers are saved ${place} as you go.` : "Opening the lesson…");
    return {
      data: [troubles, status, server?.isOutdated, server?.marks, model.getMetadata(UPDATE_NOTE)],
      draw: () => {
        const notes = [
          updateNote(model),
          server?.marks && notice("success", "✓", h("b", {}, "Your marks are out: "), server.marks),
          server?.isOutdated && outdatedNote(() => this.update()),
          ...troubles.map((text) => text && notice("warning", "!", text)),
          status && h("p", { class: "lr-muted lr-small" }, status),
        ];
        return notes.filter(Boolean);
      },
    };
  }

  /** Bring in the class server's changes. The tab then follows its file, as after any update. */
  private async update(): Promise<Reply> {
    const { server, panel } = this.sitting;
    const saved = await this.saving.save();
    const reply = saved.error
      ? saved
      : await callServer(server, "update", { path: panel.context.path });
    await this.sitting.look();
    return reply;
  }

  private orderNote(cell: Cell): Child {
    const run = button("Run them, and then this one", () => this.run(cell));
    return notice(
      "warning",
      "!",
      h("div", { class: "lr-line" }, "Some cells above this one have not run yet.", run),
    );
  }

  /** Say why a cell may have failed, if that is no fault of its own. */
  private async onExecuted(cell: Cell, raised: string | undefined): Promise<void> {
    const { panel, missingFiles } = this.sitting;
    const drawn = this.drawn.get(cell);
    if (!drawn || !isReleased(panel.context.model)) return;
    const ask = (message: object) => this.sitting.askKernel(message);
    drawn.trouble = raised && missingFiles ? missingFiles : undefined;
    drawn.isOutOfOrder =
      raised === "NameError" && (await unrunAbove(panel, cell, ask)).cells.length > 0;
    if (raised || drawn.view.hasNotes) this.draw();
  }

  private async run(cell: Cell): Promise<void> {
    const { error } = await this.sitting.runDownTo(cell, [cell], () => {});
    const hasFailed =
      cell instanceof CodeCell &&
      cell.model.outputs.toJSON().some((one) => one.output_type === "error");
    const trouble = error ?? ((hasFailed && this.sitting.missingFiles) || undefined);
    Object.assign(this.drawn.get(cell) ?? {}, { isOutOfOrder: false, trouble });
    this.draw();
  }

  private async goTo(name: string): Promise<void> {
    const { content } = this.sitting.panel;
    const cell = this.sitting.cell(name);
    if (!cell) return;
    content.activeCellIndex = content.widgets.indexOf(cell);
    content.deselectAll();
    await content.scrollToItem(content.activeCellIndex, "start").catch(() => {});
    await cell.ready;
    const target = this.drawn.get(cell)?.form?.element ?? cell.node;
    const isAnswerCell = Object.values(this.sitting.outline?.views ?? {}).some(
      (one) => one.cell === name,
    );
    if (isAnswerCell) cell.editor?.focus();
    else target.focus({ preventScroll: true });
    target.scrollIntoView({ block: "nearest" });
  }

  private progressCard(label: string): ProgressCard {
    return new ProgressCard(
      {
        advice: "This notebook holds your answers, and is the file to hand in.",
        goTo: (name) => this.goTo(name),
        handIn: (onWait) => this.handIn(onWait),
        download: () =>
          this.sitting.panel.context.download().then(
            () => ({}),
            () => this.saving.save(),
          ),
      },
      label,
    );
  }

  private async handIn(onWait: OnWait): Promise<Reply> {
    onWait("Saving…");
    this.isHandingIn = true;
    const saved = await this.saving.save();
    const noted = saved.error ? saved : await this.sitting.handIn(onWait);
    const reply = noted.error ? noted : await this.saving.save();
    this.isHandingIn = false;
    this.draw();
    return reply;
  }

  private clear(drawn: Drawn): void {
    void drawn.form?.close();
    Object.assign(drawn, { form: undefined, card: undefined, from: undefined });
    drawn.view.show(null);
  }

  private forget(cell: Cell): void {
    const drawn = this.drawn.get(cell);
    void drawn?.form?.close();
    if (!cell.isDisposed) drawn?.view.dispose();
    this.drawn.delete(cell);
  }
}

function damagedNote(cause: string): Child {
  return notice("error", "✗", `This question cannot be shown: ${cause}`);
}
