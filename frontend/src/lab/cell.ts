/** What lessonrun adds to one of JupyterLab's cells, and hides of it. */

import type { Cell } from "@jupyterlab/cells";
import { asList, button, type Child, fill, h, keepKeys, plural, redrawn } from "../forms/dom";
import { hiddenMarker } from "./marker";

const LONGEST_UNFOLDED = 12;

export class CellView {
  /** For a form or a panel, under the cell's code. */
  readonly body = h("div", { class: "lr-slot" });
  private readonly above = h("div", { class: "lr-slot" });
  private readonly notes = h("div", { class: "lr-slot lr-notes", role: "status" });
  readonly redrawNotes = redrawn(this.notes);
  private isFolded = false;

  constructor(
    private readonly cell: Cell,
    isReleased: boolean,
    run: () => unknown,
  ) {
    keepKeys(this.above);
    keepKeys(this.notes);
    cell.node.addEventListener("keydown", (event) => this.enterForm(event));
    const isCode = isReleased && cell.model.type === "code";
    const lines = cell.model.sharedModel.getSource().split("\n").length;
    if (
      isCode &&
      asList(cell.model.getMetadata("tags")).includes("read-only") &&
      lines > LONGEST_UNFOLDED
    ) {
      this.fold(lines, run);
    }
    cell.node.append(this.notes, this.body);
    // A cell that is out of sight is built later, and its parts then go in front of ours.
    void cell.ready.then(() => {
      cell.node.prepend(this.above);
      if (isCode) cell.editor?.injectExtension(hiddenMarker);
    });
  }

  get hasNotes(): boolean {
    return this.notes.hasChildNodes();
  }

  hidePlumbing(isHidden: boolean): void {
    this.cell.toggleClass("lr-mod-plumbing", isHidden);
  }

  show(content: Child): void {
    if (this.body.firstChild !== (content || null)) fill(this.body, content);
  }

  /** Leave the cell as JupyterLab made it, but for its marker. */
  dispose(): void {
    for (const element of [this.above, this.notes, this.body]) element.hidden = true;
    this.hidePlumbing(false);
    this.cell.removeClass("lr-mod-folded");
  }

  /** Enter opens a cell for editing, which for a hidden one means its form. */
  private enterForm(event: KeyboardEvent): void {
    const isPlain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey);
    if (event.key !== "Enter" || !isPlain || event.target !== this.cell.node) return;
    if (!this.cell.hasClass("lr-mod-plumbing")) return;
    event.preventDefault();
    event.stopPropagation();
    this.body
      .querySelector<HTMLElement>(":is(input, select, textarea, button):not([hidden], .lr-link)")
      ?.focus();
  }

  private fold(lines: number, run: () => unknown): void {
    const toggle = button("", () => set(!this.isFolded), { class: "lr-link" });
    const set = (isFolded: boolean) => {
      this.isFolded = isFolded;
      this.cell.toggleClass("lr-mod-folded", isFolded);
      toggle.ariaExpanded = String(!isFolded);
      fill(toggle, isFolded ? `▸ Show the code (${plural(lines, "line")})` : "▾ Hide the code");
    };
    set(true);
    fill(this.above, h("div", { class: "lr-card lr-strip" }, toggle, button("Run", run)));
  }
}
