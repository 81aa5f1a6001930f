const EDIT_DELAY_MS = 300;

/**
 * Follows what a checkpoint's cells hold in the editor, which the kernel cannot see until they are
 * run or saved. `sources` gives undefined in a front end that does not show us its notebook.
 */
function watchCells(model, checkpoint, onEdit) {
  const notebook = checkpoint ? model.widget_manager?.context?.model?.sharedModel : undefined;
  const isMarker = (line) => /^\s*#\s*checkpoint:(.*)/.exec(line)?.[1].trim() === checkpoint;
  const holdsIt = (cell) =>
    cell.cell_type === "code" && (asList(cell.getMetadata("tags")).includes(`checkpoint:${checkpoint}`) || cell.source.split("\n").some(isMarker));
  const sources = () => notebook?.cells.filter(holdsIt).map((cell) => cell.source);

  let known = sources();
  let timer;
  const compare = () => {
    if (same(known, sources())) return;
    known = sources();
    onEdit();
  };
  const onChange = () => {
    clearTimeout(timer);
    timer = setTimeout(compare, EDIT_DELAY_MS);
  };
  const changed = notebook && model.widget_manager.context.model.contentChanged;
  changed?.connect(onChange);
  return {
    sources,
    close() {
      clearTimeout(timer);
      changed?.disconnect(onChange);
    },
  };
}
