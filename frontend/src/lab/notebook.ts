/** What the extension reads from a notebook's model. */

import type { ICellModel } from "@jupyterlab/cells";
import type { INotebookModel } from "@jupyterlab/notebook";
import { asRecord } from "../forms/dom";

export type Role = "question" | "set-up" | "hand-in";

export function roleOf(cell: ICellModel): Role | undefined {
  const source = cell.type === "code" ? cell.sharedModel.getSource().trim() : "";
  if (/^%%question(\s|$)/.test(source)) return "question";
  if (source === "%load_ext lessonrun") return "set-up";
  return source === "%hand_in" ? "hand-in" : undefined;
}

export function settingsOf(model: INotebookModel): Record<string, unknown> {
  return asRecord(model.getMetadata("lessonrun"));
}

export function isLesson(model: INotebookModel): boolean {
  return Array.from(model.cells).some(roleOf);
}

/** Whether it is a learner's copy, and so has nothing in its plumbing for anyone to edit. */
export function isReleased(model: INotebookModel): boolean {
  return settingsOf(model).released === true;
}

/** The cells as lessonrun needs them, which is without their outputs. */
export function cellsOf(model: INotebookModel) {
  return Array.from(model.cells, (cell) => ({
    id: cell.id,
    cell_type: cell.type,
    source: cell.sharedModel.getSource(),
    metadata: { tags: cell.getMetadata("tags") ?? [] },
  }));
}

export function snapshot(model: INotebookModel) {
  const own = Object.entries(model.metadata).filter(([key]) => /^(lessonrun|kernelspec)/.test(key));
  const cells = cellsOf(model);
  // A question may show a picture that is attached to a text cell.
  const isUsed = cells.some(
    (one) => one.cell_type === "code" && one.source.includes("attachment:"),
  );
  const attached = (at: number) =>
    isUsed ? { attachments: asRecord(model.cells.get(at).toJSON()).attachments } : {};
  return {
    cells: cells.map((cell, at) =>
      cell.cell_type === "markdown" ? { ...cell, ...attached(at) } : cell,
    ),
    metadata: Object.fromEntries(own),
  };
}
