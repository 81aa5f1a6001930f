/** Hide the comment that opens a released cell and names it, and keep the learner from editing it. */

import { EditorSelection, EditorState, Transaction } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

const MARKER = /^# (checkpoint: \S+|Your own values \(variant \w+\))$/;

/** Where the cell's visible text begins. */
function start({ doc }: EditorState): number {
  return doc.lines > 1 && MARKER.test(doc.line(1).text) ? doc.line(2).from : 0;
}

export const hiddenMarker = [
  EditorView.decorations.compute(["doc"], (state) => {
    const hidden = Decoration.replace({ block: true });
    return start(state) ? Decoration.set(hidden.range(0, start(state) - 1)) : Decoration.none;
  }),
  // A Backspace at the start would otherwise join the first line of code to the comment.
  EditorState.changeFilter.of((change) => {
    const first = start(change.startState);
    return first && change.annotation(Transaction.userEvent) ? [0, first] : true;
  }),
  EditorState.transactionFilter.of((change) => {
    const [first, { ranges, mainIndex }] = [start(change.state), change.newSelection];
    if (ranges.every((range) => range.from >= first)) return change;
    const within = ranges.map(({ anchor, head }) =>
      EditorSelection.range(Math.max(anchor, first), Math.max(head, first)),
    );
    return [change, { selection: EditorSelection.create(within, mainIndex), sequential: true }];
  }),
];
