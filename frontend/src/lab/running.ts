/** Run a lesson's cells on the learner's behalf. */

import { type Cell, CodeCell } from "@jupyterlab/cells";
import { type Notebook, NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import { asRecord } from "../forms/dom";
import type { KernelReply } from "./kernel";
import { roleOf } from "./notebook";

type Ask = (message: object) => Promise<KernelReply>;

/** The code cells above one that the kernel has not run as they now stand. */
export async function unrunAbove(panel: NotebookPanel, cell: Cell, ask: Ask) {
  const all = panel.content.widgets;
  const above = all
    .slice(0, all.indexOf(cell))
    .filter(
      (one) =>
        one.model.type === "code" && !roleOf(one.model) && one.model.sharedModel.getSource().trim(),
    );
  const { toRun, error } = await ask({
    cells: above.map(({ model }) => [model.id, model.sharedModel.getSource()]),
  });
  return { cells: above.filter((one) => toRun?.includes(one.model.id)), error };
}

/** Run cells in turn. One that fails stops no other, as in grading. Gives why it had to stop. */
export async function runInTurn(panel: NotebookPanel, cells: Cell[]): Promise<string | undefined> {
  for (const cell of cells.filter((one) => one instanceof CodeCell)) {
    const reply = await CodeCell.execute(cell, panel.sessionContext).catch(() => undefined);
    const { status, ename } = asRecord(reply?.content);
    if (!["ok", "error"].includes(String(status)) || ename === "KeyboardInterrupt") {
      return "The code was stopped before its end, so nothing was checked.";
    }
  }
  return undefined;
}

/** Leave the learner where they are on Run All, which would take them to the last cell. */
export function keepPlaceOnRunAll(notebook: Notebook): void {
  let scheduled = 0;
  const onScheduled = (_: unknown, run: { notebook: Notebook }) => {
    if (run.notebook !== notebook) return;
    if (!scheduled++) queueMicrotask(() => (scheduled = 0));
    const all = notebook.widgets.filter((cell) => cell.model.type === "code").length;
    if (scheduled < Math.max(2, all)) return;
    // JupyterLab moves and scrolls as soon as the last cell is scheduled, and has no setting for it.
    const active = notebook.activeCellIndex;
    notebook.scrollToItem = () => Promise.resolve();
    queueMicrotask(() => {
      notebook.activeCellIndex = active;
      Reflect.deleteProperty(notebook, "scrollToItem");
    });
  };
  NotebookActions.executionScheduled.connect(onScheduled, notebook);
}
