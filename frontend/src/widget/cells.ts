import { asList, same } from "../forms/dom";
import type { Model } from "./link";

const EDIT_DELAY_MS = 300;

/**
 * Follow what a checkpoint's cells hold in the editor, which the kernel cannot see until they are
 * run or saved. `sources` gives undefined in an editor that does not show us its notebook.
 */
export function watchCells(model: Model, checkpoint: string | undefined, onEdit: () => void) {
  const notebook = checkpoint ? model.widget_manager?.context?.model : undefined;
  const isMarker = (line: string) =>
    /^\s*#\s*checkpoint:(.*)/.exec(line)?.[1]?.trim() === checkpoint;
  const sources = () =>
    notebook?.sharedModel?.cells
      .filter((cell) => cell.cell_type === "code")
      .filter(
        (cell) =>
          asList(cell.getMetadata("tags")).includes(`checkpoint:${checkpoint}`) ||
          cell.source.split("\n").some(isMarker),
      )
      .map((cell) => cell.source);

  let known = sources();
  let timer: number | undefined;
  function compare() {
    if (same(known, sources())) return;
    known = sources();
    onEdit();
  }
  function onChange() {
    clearTimeout(timer);
    timer = setTimeout(compare, EDIT_DELAY_MS);
  }
  notebook?.contentChanged?.connect(onChange);
  return {
    sources,
    close() {
      clearTimeout(timer);
      notebook?.contentChanged?.disconnect(onChange);
    },
  };
}
