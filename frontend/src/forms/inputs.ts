/** The controls of the kinds that are one box or one list. */

import {
  asList,
  asRecord,
  asText,
  authored,
  type Child,
  fill,
  h,
  plural,
  redrawn,
  rich,
  same,
  uniqueId,
} from "./dom";
import type { QuestionState, View } from "./types";

/** Edits one value. */
export interface Control<Value = unknown> {
  element: HTMLElement;
  get(): Value;
  set(value: unknown): void;
  update?(state: QuestionState): void;
}

interface ChoiceView extends View {
  options: { name: string; text: string }[];
  several: boolean;
  offer: { question: string; field: string } | null;
}

export function dropdown(options: string[], attributes: Record<string, string>) {
  const entries = options.map((name) => h("option", { value: name }, name));
  return h("select", attributes, h("option", { value: "" }, "Choose…"), entries);
}

export function tickList(
  type: "radio" | "checkbox",
  entries: { value: string; label: Child }[],
  labelledBy: string,
): Control<string[]> {
  const name = uniqueId();
  const inputs = entries.map(({ value }) => h("input", { type, name, value }));
  const labels = entries.map(({ label }, at) =>
    h("label", { class: "lr-option" }, inputs[at], label),
  );
  const role = type === "radio" ? "radiogroup" : "group";
  return {
    element: h("div", { class: "lr-options", role, "aria-labelledby": labelledBy }, labels),
    get: () => inputs.filter((input) => input.checked).map((input) => input.value),
    set(value) {
      for (const input of inputs) input.checked = asList(value).map(String).includes(input.value);
    },
  };
}

export function number(view: View & { unit?: string }, labelledBy: string): Control<string> {
  const unit = view.unit ? h("span", { id: uniqueId(), class: "lr-muted" }, view.unit) : null;
  const guidance = h(
    "span",
    { id: uniqueId(), class: "lr-muted lr-small" },
    rich(view.html, view.guidance ?? ""),
  );
  const input = h("input", {
    type: "text",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    "aria-labelledby": [labelledBy, unit?.id, view.guidance && guidance.id]
      .filter(Boolean)
      .join(" "),
  });
  return {
    element: h(
      "div",
      { class: "lr-line", "data-kind": view.kind },
      input,
      unit,
      view.guidance && guidance,
    ),
    get: () => input.value,
    set(value) {
      input.value = asText(value);
    },
  };
}

/** A line of algebra, with how it is read typeset below it. */
export function expression(view: View, labelledBy: string): Control {
  const line = number(view, labelledBy);
  const preview = h("div", { class: "lr-typeset", "aria-live": "polite" });
  const redraw = redrawn(preview);
  let known: QuestionState["typeset"] = {};
  function show() {
    const typed = line.get();
    const read = Object.hasOwn(known, typed) ? known[typed] : undefined;
    preview.classList.toggle("lr-outdated", !read);
    if (!read && typed.trim()) return; // The reading of what is there now is on its way.
    redraw(read ?? null, () =>
      read?.html
        ? [h("span", { class: "lr-muted lr-small" }, "Read as "), authored("span", read.html)]
        : h("span", { class: "lr-muted lr-small" }, read?.trouble),
    );
  }
  return {
    element: h("div", { oninput: show }, line.element, preview),
    get: line.get,
    set(value) {
      line.set(value);
      show();
    },
    update(state) {
      known = state.typeset;
      show();
    },
  };
}

export function choice(view: ChoiceView, labelledBy: string): Control {
  const isPlain = view.options.every((one) => !Object.hasOwn(view.html, one.text));
  if (view.offer && !view.several && isPlain) {
    return offeredChoice(view, `${view.offer.question}.${view.offer.field}`, labelledBy);
  }
  const entries = view.options.map((one) => ({
    value: one.name,
    label: h("span", { class: "lr-wide" }, rich(view.html, one.text)),
  }));
  const list = tickList(view.several ? "checkbox" : "radio", entries, labelledBy);
  return { ...list, get: () => (view.several ? list.get() : (list.get()[0] ?? null)) };
}

/** A menu that lists first the options which an earlier answer named. */
function offeredChoice(view: ChoiceView, source: string, labelledBy: string): Control {
  const select = h("select", { "aria-labelledby": labelledBy });
  let shown: string[] | undefined;
  function update(state?: QuestionState) {
    const offered = state?.offered[source] ?? [];
    if (same(offered, shown)) return;
    shown = offered;
    const group = (label: string, isOffered: boolean) => {
      const own = view.options.filter((one) => offered.includes(one.name) === isOffered);
      const options = own.map((one) => h("option", { value: one.name }, one.text));
      return own.length > 0 && h("optgroup", { label }, options);
    };
    const picked = select.value;
    const rest = group(offered.length ? "Others" : "All", false);
    fill(
      select,
      h("option", { value: "" }, "Choose…"),
      group("From your earlier answer", true),
      rest,
    );
    select.value = picked;
  }
  update();
  return {
    element: select,
    get: () => select.value || null,
    set(value) {
      select.value = asText(value);
    },
    update,
  };
}

export function written(
  view: View & { words: { min: number; max: number | null } },
  labelledBy: string,
): Control {
  const { min, max } = view.words;
  const count = h("div", { id: uniqueId(), class: "lr-muted lr-small" });
  const rows = min > 60 ? 12 : view.name ? 2 : 5;
  const box = h("textarea", { rows, "aria-labelledby": labelledBy, "aria-describedby": count.id });
  box.setAttribute("aria-label", "Your answer"); // JupyterLab skips a prompt that is off screen.
  box.style.minHeight = `${rows * 1.5 + 1}em`;
  const range = max ? (min ? `${min} to ${max}` : `at most ${max}`) : min ? `at least ${min}` : "";
  function recount() {
    const words = box.value.split(/\s+/).filter(Boolean).length;
    const over = max && words > max ? `, ${words - max} too many` : "";
    count.textContent = plural(words, "word") + (range && ` (${range})`) + over;
  }
  box.addEventListener("input", recount);
  return {
    element: h("div", {}, box, count),
    get: () => box.value,
    set(value) {
      box.value = asText(value);
      recount();
    },
  };
}

export function selfCheck({ ticks = [], html }: View): Control {
  const title = h("div", { id: uniqueId(), class: "lr-label" }, "Check your own work");
  const entries = ticks.map((tick) => ({ value: tick.id, label: rich(html, tick.text) }));
  const list = tickList("checkbox", entries, title.id);
  return {
    element: h("div", { class: "lr-part" }, title, list.element),
    get: () => Object.fromEntries(ticks.map(({ id }) => [id, list.get().includes(id)])),
    set: (value) => list.set(ticks.map(({ id }) => id).filter((id) => asRecord(value)[id])),
  };
}
