/** One open lesson: what is known of it, and who is asked to do what. */

import type { Cell } from "@jupyterlab/cells";
import { NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import type { ServerConnection } from "@jupyterlab/services";
import { Debouncer, Poll } from "@lumino/polling";
import { Signal } from "@lumino/signaling";
import { uniqueId } from "../forms/dom";
import type { OnWait, Reply, Request } from "../forms/types";
import { callKernel, type KernelReply, kernelOf, NO_KERNEL } from "./kernel";
import { cellsOf, settingsOf, snapshot } from "./notebook";
import { runInTurn, unrunAbove } from "./running";
import { callServer, type LessonReply, type Outline, type Overview } from "./server";

const POLL_MS = 2000;
const EDIT_DELAY_MS = 250;
const PATIENCE_MS = 1000;

export class Sitting {
  readonly changed = new Signal<this, void>(this);
  outline?: Outline;
  /** The kernel's outline, if the server lacks a kind. */
  kernelOutline?: Outline;
  overview?: Overview;
  missingFiles?: string | null;
  savedAt?: number;
  serverTrouble?: string;
  kernelTrouble?: string;
  isServerAbsent = false;

  private readonly tab = uniqueId();
  private readonly poll: Poll;
  private readonly lookSoon = new Debouncer(() => this.look(), EDIT_DELAY_MS);
  /** The notebook as the server last had it. */
  private sent = "";
  private asked = 0;
  private taken = 0;
  /** The kernel and the file that have been introduced to each other. */
  private introduced = "";

  constructor(
    readonly panel: NotebookPanel,
    readonly server: ServerConnection.ISettings,
    /** Saves the learner's own files that are open in an editor. */
    private readonly saveFiles: () => Promise<unknown>,
  ) {
    // Another tab, or `lessonrun.answer`, may write to the journal at any time.
    this.poll = new Poll({
      factory: () => this.look(),
      frequency: { interval: POLL_MS, backoff: false },
      standby: "when-hidden",
      auto: false,
    });
    void this.look().then(() => this.poll.start());
    const { context, sessionContext } = panel;
    context.model.contentChanged.connect(() => this.lookSoon.invoke(), this);
    context.pathChanged.connect(() => this.look(), this);
    sessionContext.statusChanged.connect((_, status) => {
      if (["restarting", "autorestarting", "dead"].includes(status)) this.introduced = "";
    }, this);
    sessionContext.kernelChanged.connect(() => this.askKernelForViews(), this);
    NotebookActions.executionScheduled.connect((_, { notebook }) => {
      if (notebook === panel.content) this.introduce();
    }, this);
    NotebookActions.executed.connect((_, { notebook }) => {
      if (notebook === panel.content) void this.lookSoon.invoke();
    }, this);
  }

  dispose(): void {
    this.poll.dispose();
    this.lookSoon.dispose();
    Signal.clearData(this);
  }

  /** The last cell with this checkpoint or question. Splitting a cell makes several. */
  cell(name: string): Cell | undefined {
    return this.cells(name).at(-1);
  }

  /** Do what a form asks: in the server if it can, and else in the kernel. */
  async request(request: Request, onWait: OnWait): Promise<Reply> {
    const cell = request.action === "submit" && this.outline?.views[String(request.question)]?.cell;
    const reply = cell
      ? await this.run(cell, onWait, request.question)
      : await this.askServer(request);
    if (cell ? reply.error : !(reply as LessonReply).needsKernel) return reply;
    const inKernel = await this.askKernel(request, onWait);
    await this.look();
    const isUnheard = inKernel.error && !inKernel.overview && reply.error;
    return isUnheard ? { error: `${reply.error} ${inKernel.error}` } : inKernel;
  }

  /** Run a checkpoint, with any cells that have not run above it, or above its `question`. */
  async run(name: string, onWait: OnWait, question = name): Promise<Reply> {
    await this.saveFiles();
    const looked = await this.look();
    const last = this.cell(question);
    if (looked.error) return looked;
    if (!last || !this.cell(name)) {
      return {
        error:
          "Its code cell is gone, or is no longer code. Undo that, or select the cell and choose " +
          "Code in the toolbar. Starting the lesson again brings back one that was deleted.",
      };
    }
    return this.runDownTo(last, this.cells(name), onWait);
  }

  /** Run the `wanted` cells that are not below `last`, and the others there that have not run. */
  async runDownTo(last: Cell, wanted: Cell[], onWait: OnWait): Promise<Reply> {
    const unrun = await unrunAbove(this.panel, last, (message) => this.askKernel(message, onWait));
    if (unrun.error) return unrun;
    onWait("Running…");
    const all = this.panel.content.widgets;
    const cells = all
      .slice(0, all.indexOf(last) + 1)
      .filter((cell) => [...wanted, ...unrun.cells].includes(cell));
    const error = await runInTurn(this.panel, cells);
    await this.look();
    return { error };
  }

  /** Note the hand-in. Code is tried from the top too, if the kernel is free to. */
  async handIn(onWait: OnWait): Promise<Reply> {
    await this.saveFiles();
    const hasCode = Object.values(this.outline?.views ?? {}).some((view) => view.cell);
    let text = "The kernel was busy, or not there. Hand in again when it is free.";
    if (hasCode && kernelOf(this.panel)?.status === "idle") {
      onWait("Trying your code from the top…");
      const { error } = await this.askKernel({ action: "hand-in" });
      if (!error) return this.look();
      text = error;
    }
    return this.askServer({ action: "hand-in", text });
  }

  async look(): Promise<Reply> {
    const reply = await this.askServer({ action: "look" });
    if (this.serverTrouble !== reply.error) {
      this.serverTrouble = reply.error;
      this.changed.emit();
    }
    return reply;
  }

  async askServer(request: Request): Promise<LessonReply> {
    const { context } = this.panel;
    if (this.panel.isDisposed && !this.sent) return { error: "The notebook is closed." };
    const now = this.panel.isDisposed ? this.sent : this.fingerprint();
    const notebook = now === this.sent ? undefined : snapshot(context.model);
    const number = ++this.asked;
    const message = { ...request, tab: this.tab, path: context.path, notebook };
    const reply = await callServer(this.server, "notebook", message);
    if (reply.resend) {
      this.sent = "";
      return this.askServer(request);
    }
    if (reply.outline) this.sent = now;
    this.take(reply, number);
    return reply;
  }

  async askKernel(message: object, onWait?: OnWait): Promise<KernelReply> {
    const { sessionContext, context } = this.panel;
    if (!kernelOf(this.panel)) {
      onWait?.("Starting the kernel…");
      await sessionContext.ready;
      if (sessionContext.hasNoKernel) await sessionContext.startKernel().catch(() => {});
    }
    const kernel = kernelOf(this.panel);
    if (!kernel || !this.outline) return { error: NO_KERNEL };
    const timer = setTimeout(() => onWait?.("Waiting for the kernel…"), PATIENCE_MS);
    const sent = { action: "look", ...message, notebook: snapshot(context.model) };
    const reply = await callKernel(kernel, this.outline.file, sent);
    clearTimeout(timer);
    return reply;
  }

  private cells(name: string): Cell[] {
    const ids = this.outline?.cells.filter((cell) => cell.name === name).map((cell) => cell.id);
    return this.panel.content.widgets.filter((cell) => ids?.includes(cell.model.id));
  }

  /** Equal for two states of the notebook that are the same to the server. */
  private fingerprint(): string {
    const { model, path } = this.panel.context;
    const { journal, ...settings } = settingsOf(model);
    const seat = model.getMetadata("lessonrun_class");
    return JSON.stringify([
      path,
      cellsOf(model),
      settings,
      seat,
      Array.isArray(journal) && journal[0],
    ]);
  }

  /** Replies can overtake each other, and an older one must not undo a newer. */
  private take(reply: LessonReply, number: number): void {
    const isLatest = number > this.taken;
    this.taken = Math.max(number, this.taken);
    this.isServerAbsent = Boolean(reply.isAbsent) && !this.outline;
    this.savedAt = reply.savedAt ?? this.savedAt;
    if (reply.outline && (isLatest || !this.outline)) {
      this.outline = reply.outline;
      this.missingFiles = reply.missingFiles;
      this.overview = reply.overview;
      this.askKernelForViews();
    } else if (reply.outline) {
      this.sent = "";
    }
    const gained = (reply.overview?.entries ?? -1) - (this.overview?.entries ?? 0);
    if (gained > 0 || (gained === 0 && isLatest)) this.overview = reply.overview;
    this.changed.emit();
  }

  /** Have the kernel record the cells that are about to run, and draw no forms of its own. */
  private introduce(): void {
    const now = `${kernelOf(this.panel)?.id} ${this.outline?.file}`;
    if (this.outline && kernelOf(this.panel) && this.introduced !== now) {
      this.introduced = now;
      void this.lookInKernel();
    }
  }

  private askKernelForViews(): void {
    const lacksKind = Object.values(this.outline?.views ?? {}).some((view) => view.lacksKind);
    if (lacksKind && kernelOf(this.panel)) void this.lookInKernel();
  }

  private async lookInKernel(): Promise<void> {
    const reply = await this.askKernel({ action: "look" });
    const language = String(this.panel.context.model.defaultKernelLanguage || "python");
    this.kernelOutline = reply.outline ?? this.kernelOutline;
    this.kernelTrouble = language.toLowerCase() === "python" ? reply.error : undefined;
    if (reply.error) this.introduced = "";
    this.changed.emit();
  }
}
