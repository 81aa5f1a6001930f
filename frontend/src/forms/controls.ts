/** Find the control for a view, and put controls together into forms and rows. */

import * as dom from "./dom";
import { asList, asRecord, authored, button, capitalised, fill, h, rich, uniqueId } from "./dom";
import {
  type Control,
  choice,
  dropdown,
  expression,
  number,
  selfCheck,
  tickList,
  written,
} from "./inputs";
import { budget, match, table, triage } from "./tables";
import type { Answer, QuestionState, QuestionView, View } from "./types";

/** `labelledBy` has the ids of the elements that name the control. */
type Draw = (view: View, labelledBy: string) => Control;

/** The control for a question's whole answer. */
export function answerControl(view: QuestionView, labelledBy: string): Control<Answer> {
  const main = controlsWith(view.controls)(view, labelledBy);
  if (!view.field) return { ...main, get: () => asRecord(main.get()) };
  const ticks = view.ticks?.length ? selfCheck(view) : null;
  const element = h("div", { class: "lr-parts" }, main.element, ticks?.element);
  return keyed({ [view.field]: main, ...(ticks && { selfCheck: ticks }) }, element);
}

/** `scripts` come from installed packages. A kind without a control gets one line of text. */
function controlsWith(scripts: Record<string, string>): Draw {
  const control: Draw = (view, labelledBy) => (kinds.get(view.kind) ?? number)(view, labelledBy);
  const builtIn = {
    number,
    expression,
    choice,
    written,
    match,
    budget,
    triage,
    form: (view: View, labelledBy: string) => form(view, labelledBy, control),
    rows: (view: RowsView) => rows(view, control),
  } as unknown as Record<string, Draw>; // Each is only ever given a view of its own kind.
  const kinds = new Map(Object.entries(builtIn));
  // Only `h` is documented, but release 0.1 left all of these in a script's reach.
  const scope = { ...dom, CONTROLS: builtIn, control, dropdown, keyed, table, tickList };
  for (const [kind, script] of Object.entries(scripts)) {
    const define = new Function(
      ...Object.keys(scope),
      `return (${script.replace(/;\s*$/, "")}\n);`,
    );
    kinds.set(kind, define(...Object.values(scope)));
  }
  return control;
}

/** Controls under the keys of one object. */
function keyed(controls: Record<string, Control>, element: HTMLElement): Control<Answer> {
  const entries = Object.entries(controls);
  return {
    element,
    get: () => Object.fromEntries(entries.map(([key, one]) => [key, one.get()])),
    set(value) {
      for (const [key, one] of entries) one.set(asRecord(value)[key]);
    },
    update(state) {
      for (const [, one] of entries) one.update?.(state);
    },
  };
}

function form(view: View, labelledBy: string, control: Draw): Control {
  const controls: Record<string, Control> = {};
  const sections = (view.parts ?? []).map((part) => {
    const title = !part.parts && (part.title ?? (!part.prompt && inWords(String(part.name))));
    const label = h(
      "div",
      { id: uniqueId() },
      title && h("div", { class: "lr-label" }, rich(part.html, title)),
      authored("div", part.promptHtml, { class: "lr-prose" }),
    );
    const main = control(part, part.parts ? labelledBy : label.id);
    const ticks = part.ticks?.length ? selfCheck(part) : null;
    Object.assign(controls, { [String(part.name)]: main }, ticks && { selfCheck: ticks });
    return h(
      "div",
      { class: "lr-part", "data-kind": part.kind },
      label,
      main.element,
      ticks?.element,
    );
  });
  return keyed(controls, h("div", { class: "lr-parts" }, sections));
}

/** `unit_price` or `unitPrice` as "Unit price". */
function inWords(name: string): string {
  const words = name
    .replaceAll("_", " ")
    .replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (c) => ` ${c.toLowerCase()}`);
  return capitalised(words);
}

interface RowsView extends View {
  atLeast: number;
  atMost: number;
}

function rows(view: RowsView, control: Draw): Control {
  const name = view.title ?? "Row";
  const list = h("div", { class: "lr-rows" });
  const add = button(`Add a ${name.toLowerCase()}`, () => edit([...get(), {}], forms.length));
  let forms: Control[] = [];
  let state: QuestionState | undefined;
  const get = () => forms.map((row) => row.get());

  function edit(next: unknown[], focused: number) {
    set(next);
    (list.children[focused]?.querySelector<HTMLElement>("input, select, textarea") ?? add).focus();
    list.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function set(value: unknown) {
    const given = asList(value);
    const count = Math.max(view.atLeast, given.length);
    forms = [];
    const boxes = Array.from({ length: count }, (_, at) => {
      const legend = h("legend", { id: uniqueId() }, `${name} ${at + 1}`);
      const row = form(view, legend.id, control);
      if (state) row.update?.(state);
      row.set(given[at]);
      forms.push(row);
      const remove = button(`Remove ${name.toLowerCase()} ${at + 1}`, () =>
        edit(get().toSpliced(at, 1), -1),
      );
      return h("fieldset", {}, legend, row.element, count > view.atLeast && remove);
    });
    fill(list, boxes);
    add.hidden = count >= view.atMost;
  }

  function update(next: QuestionState) {
    state = next;
    for (const row of forms) row.update?.(next);
  }

  return { element: h("div", {}, list, add), get, set, update };
}
