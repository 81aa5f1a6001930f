/** Keep a learner's unsaved edits to cells in the browser, in case the page is closed. */

import type { NotebookPanel } from "@jupyterlab/notebook";
import { asList, asRecord, asText, stored } from "../forms/dom";
import { cellsOf } from "./notebook";

type Cells = ReturnType<typeof cellsOf>;

export class UnsavedCells {
  /** Where this tab has stored its edits. Another tab's are not this one's to forget. */
  private storedAt?: string;

  constructor(
    private readonly panel: NotebookPanel,
    private readonly serverUrl: string,
  ) {}

  /** Store how the cells differ from those that were `saved`. */
  keep(saved: Cells): void {
    const before = new Map(saved.map(({ id, source }) => [id, source]));
    const edits = cellsOf(this.panel.context.model)
      .map((cell, position) => ({ ...cell, position, was: before.get(cell.id) }))
      .filter(({ source, was }) => source !== (was ?? ""));
    this.forget();
    if (!edits.length) return;
    this.storedAt = this.key;
    stored(() => localStorage.setItem(this.key, JSON.stringify(edits)));
  }

  forget(): void {
    const { storedAt } = this;
    if (storedAt) stored(() => localStorage.removeItem(storedAt));
    this.storedAt = undefined;
  }

  /** Make the stored edits again, but to no cell that has been changed since. */
  restore(): void {
    const notebook = this.panel.context.model.sharedModel;
    const edits = stored(() => JSON.parse(localStorage.getItem(this.key) ?? "[]"));
    for (const { id, cell_type, source, position, was } of asList(edits).map(asRecord)) {
      const unchanged = notebook.cells.filter((cell) => cell.source === was);
      const cell = unchanged.find((one) => one.id === id) ?? unchanged[0];
      if (cell) cell.source = asText(source);
      else if (was === undefined && !notebook.cells.some((one) => one.id === id)) {
        const added = { id: asText(id), cell_type: asText(cell_type), source: asText(source) };
        notebook.insertCell(Math.min(Number(position), notebook.cells.length), added);
      }
    }
    this.storedAt = this.key;
  }

  private get key(): string {
    return `lessonrun:cells:${this.serverUrl}${this.panel.context.path}`;
  }
}
