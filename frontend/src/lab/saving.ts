/** Keep a learner's notebook, on disk, up with their answers. */

import type { Contents } from "@jupyterlab/services";
import { Debouncer } from "@lumino/polling";
import { asList, asRecord, same } from "../forms/dom";
import type { Reply } from "../forms/types";
import { isReleased, settingsOf, snapshot } from "./notebook";
import { callServer } from "./server";
import type { Sitting } from "./sitting";
import { UnsavedCells } from "./unsaved";

const DELAY_MS = 1000;
const CONFLICT = "The notebook was not saved. Save it (Ctrl+S), and try again.";

const CHANGED_ON_DISK =
  "This notebook is not being saved, because its file has changed and could not be merged. " +
  "Save it (Ctrl+S), and choose which version to keep. Your answers in forms are safe either way.";

export interface SavingOptions {
  contents: Contents.IManager;
  mayAutosave(): boolean;
  /** Send what has been typed and not yet saved. */
  flush(): Promise<unknown>;
}

export class Saving {
  /** Why the notebook is not being saved unasked. */
  trouble?: string;
  private readonly saveSoon = new Debouncer(() => this.autosave(), DELAY_MS);
  private queue: Promise<unknown> = Promise.resolve();
  /** The notebook as this tab last read or wrote it. */
  private known: ReturnType<typeof snapshot>;
  private readonly unsaved: UnsavedCells;
  private seen?: { work: string; savedAt?: number; entries: number };
  /** How many of the journal's entries the notebook was last given. */
  private carried = 0;

  constructor(
    private readonly sitting: Sitting,
    private readonly options: SavingOptions,
  ) {
    const { context } = sitting.panel;
    this.known = snapshot(context.model);
    this.unsaved = new UnsavedCells(sitting.panel, sitting.server.baseUrl);
    if (isReleased(context.model)) this.unsaved.restore();
    const keepUnsaved = () => this.isLearners && this.unsaved.keep(this.known.cells);
    addEventListener("pagehide", keepUnsaved);
    sitting.changed.connect(keepUnsaved);
    // JupyterLab cannot be asked to wait before a save or a download, so ours go in front of its.
    const [save, download] = [context.save.bind(context), context.download.bind(context)];
    context.save = () =>
      this.inTurn(async () => {
        if (this.isLearners) await this.prepare();
        const saving = snapshot(context.model);
        await save();
        this.known = saving;
      });
    context.download = async () => {
      if (this.isLearners && context.contentsModel?.writable) await context.save();
      await download();
    };
    context.model.stateChanged.connect((_, { name, newValue }) => {
      if (name !== "dirty" || newValue) return;
      this.known = snapshot(context.model); // It has been saved, or read again.
      this.trouble = undefined;
    });
    sitting.changed.connect(() => this.onChanged());
    sitting.panel.disposed.connect(() => {
      this.saveSoon.dispose();
      removeEventListener("pagehide", keepUnsaved);
      this.unsaved.forget(); // They were saved, or the learner chose to discard them.
    });
  }

  async save(): Promise<Reply> {
    try {
      await this.sitting.panel.context.save();
      return {};
    } catch {
      return { error: CONFLICT };
    }
  }

  /** Note that the file lacks an answer, so that closing the notebook asks to save it. */
  touch(): void {
    if (this.isLearners) this.sitting.panel.context.model.dirty = true;
  }

  private get isLearners(): boolean {
    return this.sitting.outline?.isAuthors === false;
  }

  private onChanged(): void {
    const { overview, savedAt, outline } = this.sitting;
    if (!overview || !this.isLearners) return;
    const work = JSON.stringify([overview.entries, overview.progress.rows, outline?.file]);
    if (this.seen ? work !== this.seen.work : overview.entries) void this.saveSoon.invoke();
    if (this.seen && overview.entries > Math.max(this.seen.entries, this.carried)) this.touch();
    if (this.seen && savedAt !== this.seen.savedAt) void this.inTurn(() => this.catchUp());
    this.seen = { work, savedAt, entries: overview.entries };
  }

  /** Save unasked, but only if there is something new and it would raise no dialog. */
  private async autosave(): Promise<void> {
    const { context } = this.sitting.panel;
    const isSafe = await this.inTurn(() => this.prepare());
    const isWanted =
      context.model.dirty && context.contentsModel?.writable && this.options.mayAutosave();
    if (isSafe && isWanted) await this.save();
  }

  /** Put the journal in the notebook. Gives whether the file may be written without asking. */
  private async prepare(): Promise<boolean> {
    const { model } = this.sitting.panel.context;
    await this.options.flush();
    const { journal, overview } = await this.sitting.askServer({ action: "journal" });
    const settings = settingsOf(model);
    this.carried = overview?.entries ?? this.carried;
    // The class server's version of an entry has the same id, and a number and a verdict.
    const ids = (entries: unknown) =>
      asList(entries)
        .map(asRecord)
        .map(({ id, number, result }) => [id, number, asRecord(result).status]);
    if (journal?.length && !same(ids(journal), ids(settings.journal))) {
      model.setMetadata("lessonrun", { ...settings, journal });
    }
    return Boolean(journal) && this.catchUp();
  }

  /** Allow for a save by another tab, the kernel or an update. Gives whether this tab is level. */
  private async catchUp(): Promise<boolean> {
    const { context } = this.sitting.panel;
    const get = (content: boolean) =>
      this.options.contents.get(context.path, { content, hash: true });
    const stamp = (file: Omit<Contents.IModel, "content"> | null) =>
      file?.hash ?? file?.last_modified;
    try {
      if (stamp(await get(false)) === stamp(context.contentsModel)) return true;
      const file = await get(true);
      if (essentials(file.content) === essentials(this.known)) {
        // Only answers differ, and the journal has those. Without this, the next save would warn.
        const inner = context as unknown as { _updateContentsModel?(file: Contents.IModel): void };
        inner._updateContentsModel?.(file);
        return stamp(file) === stamp(context.contentsModel);
      }
      return await this.reload();
    } catch {
      // The server is away, or the file has gone. A save will say so.
    }
    return false;
  }

  /** Read the file again, once the server has merged any unsaved edits into it. */
  private async reload(): Promise<boolean> {
    const { context, content } = this.sitting.panel;
    const isEdited = essentials(snapshot(context.model)) !== essentials(this.known);
    const edits = { path: context.path, saved: this.known, now: context.model.toJSON() };
    content.node.inert = true; // What was typed meanwhile would be lost.
    try {
      if (isEdited && (await callServer(this.sitting.server, "unsaved", edits)).error) {
        this.trouble = CHANGED_ON_DISK;
        return false;
      }
      await context.revert();
      // Undo would take the update, or the other tab's work, out again.
      const { sharedModel } = context.model;
      for (const part of [sharedModel, ...sharedModel.cells]) part.clearUndoHistory();
      this.known = snapshot(context.model);
      return true;
    } finally {
      content.node.inert = false;
    }
  }

  private inTurn<Value>(task: () => Promise<Value>): Promise<Value> {
    const done = this.queue.then(task);
    this.queue = done.catch(() => {});
    return done;
  }
}

/** The lesson and the learner's cells, without their outputs or answers. */
function essentials({ cells, metadata }: ReturnType<typeof snapshot>): string {
  const files = Object.entries(asRecord(metadata.lessonrun_files)).sort();
  return JSON.stringify([
    cells.map((cell) => asList(cell.source).join("")),
    files,
    asRecord(metadata.lessonrun_class).edition,
    asList(asRecord(metadata.lessonrun_update).changes).length,
  ]);
}
