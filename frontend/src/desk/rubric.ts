/** The rubric that a question's markers share: apply an item, add one, or change one for all. */

import { fill, h } from "../forms/dom";
import { $, action, attempt, figure, signed, typedNumber } from "./page";
import type { Item } from "./types";

export interface ItemChange {
  id: number;
  text: string;
  points: number;
  isDeleted: boolean;
  was: [string, number] | null;
}

export class Rubric {
  private heading = h("h3");
  private list = h("ol");
  /** The editor is apart from the list, so that a colleague's change does not wipe what is typed. */
  private editor = h("div");

  constructor(
    private toggle: (item: Item) => void,
    private save: (change: ItemChange) => Promise<void>,
  ) {
    fill($("items"), this.heading, this.list, this.editor);
    this.close();
  }

  draw(items: Item[], applied: number[], start: number): void {
    fill(this.heading, "Rubric", applied.length > 0 && `, starting from ${figure(start)}`);
    const row = (item: Item, at: number) => {
      const label = [h("kbd", {}, at + 1), " ", h("b", {}, signed(item.points)), ` ${item.text}`];
      const pressed = String(applied.includes(item.id));
      return h(
        "li",
        {},
        action(label, () => this.toggle(item), { class: "item", "aria-pressed": pressed }),
        action("Edit", () => this.edit(item), { class: "link", "aria-label": `Edit ${item.text}` }),
      );
    };
    fill(this.list, items.map(row));
  }

  close(): void {
    fill(
      this.editor,
      action("Add a rubric item", () => this.edit(), { class: "link" }),
    );
  }

  private edit(item?: Item): void {
    const points = h("input", {
      size: 4,
      placeholder: "−1",
      "aria-label": "The item's points",
      value: item?.points,
    });
    const text = h("input", {
      name: "text",
      placeholder: "What it is for",
      "aria-label": "The item's text",
      value: item?.text,
    });
    const send = async (isDeleted: boolean) => {
      const typed = typedNumber(points.value);
      if (typed === null) throw new Error("Give the item's points, such as -1 or 2.");
      const was: ItemChange["was"] = item ? [item.text, item.points] : null;
      await this.save({ id: item?.id ?? 0, text: text.value, points: typed, isDeleted, was });
      this.close();
    };
    const remove = () => confirm("Delete it from every answer that has it?") && send(true);
    const submit = (event: Event) => {
      event.preventDefault();
      if (!form.inert) {
        form.inert = true;
        attempt(() => send(false)).then(() => Object.assign(form, { inert: false }));
      }
    };
    const form = h(
      "form",
      { onsubmit: submit },
      [points, text],
      h("button", {}, item ? "Change it for all" : "Add"),
      item && action("Delete", remove),
      action("Cancel", () => this.close()),
    );
    fill(this.editor, form);
    points.focus();
  }
}
