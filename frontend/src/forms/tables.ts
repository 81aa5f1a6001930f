/** The controls of the kinds that have rows: match, budget and triage. */

import { asList, asRecord, asText, type Child, capitalised, fill, h, rich, same } from "./dom";
import { type Control, dropdown, tickList } from "./inputs";
import type { View } from "./types";

interface Column {
  name: string;
  title: string;
  options: string[];
}

interface MatchView extends View {
  label: string;
  rows: string[];
  columns: Column[];
}

interface BudgetView extends View {
  budget: number;
  unit: string;
  items: { id: string; name: string; description: string | null; cost: number }[];
}

interface TriageView extends View {
  likelihood: string[];
  impact: string[];
  bands: string[][];
  risks: { text: string; description: string | null }[];
}

/** A table whose rows are headed by their first cell. In a narrow form each becomes a stack. */
export function table(
  headings: string[],
  rows: Child[][],
  attributes: Record<string, string> = {},
  html?: View["html"],
) {
  const head = headings.map((text) =>
    h("th", { scope: "col" }, rich(html, html?.[text] ? text : capitalised(text))),
  );
  const asCell = (cell: Child, at: number) =>
    cell instanceof HTMLTableCellElement
      ? cell
      : h("td", { "data-column": headings[at + 1] }, cell);
  const body = rows.map(([name, ...cells]) =>
    h("tr", {}, h("th", { scope: "row" }, name), cells.map(asCell)),
  );
  const all = { class: "lr-stacks", ...attributes };
  return h("table", all, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/** Picks one option: from a menu, or from a list if any has Markdown, which no menu can show. */
function picker(options: string[], name: string, html: View["html"]): Control<string | null> {
  if (options.some((text) => Object.hasOwn(html, text))) {
    const entries = options.map((value) => ({ value, label: rich(html, value) }));
    const list = tickList("radio", entries, "");
    list.element.removeAttribute("aria-labelledby");
    list.element.ariaLabel = name;
    return { ...list, get: () => list.get()[0] ?? null };
  }
  const element = dropdown(options, { "aria-label": name });
  return {
    element,
    get: () => element.value || null,
    set(value) {
      element.value = asText(value);
    },
  };
}

/** A picker for each row and column. Its value is a list of rows, each named under `label`. */
function grid(label: string, names: string[], columns: Column[], html: View["html"]) {
  const rows = names.map((name) => ({
    name,
    menus: columns.map(({ name: key, title, options }) => ({
      key,
      select: picker(options, `${name}: ${title}`, html),
    })),
  }));
  return {
    selects: rows.map(({ menus }) => menus.map(({ select }) => select.element)),
    get: (): Record<string, string | null>[] =>
      rows.map(({ name, menus }) => ({
        [label]: name,
        ...Object.fromEntries(menus.map(({ key, select }) => [key, select.get()])),
      })),
    set(value: unknown) {
      for (const { name, menus } of rows) {
        const given = asList(value)
          .map(asRecord)
          .find((row) => row[label] === name);
        for (const { key, select } of menus) select.set(given?.[key]);
      }
    },
  };
}

export function match(view: MatchView, labelledBy: string): Control {
  const { selects, get, set } = grid(view.label, view.rows, view.columns, view.html);
  const headings = [view.label, ...view.columns.map((column) => column.title)];
  const rows = view.rows.map((name, at) => [rich(view.html, name), ...(selects[at] ?? [])]);
  return { element: table(headings, rows, { "aria-labelledby": labelledBy }, view.html), get, set };
}

function described({ html }: View, name: string, description: string | null, number = "") {
  const more = description && h("span", { class: "lr-muted lr-small" }, rich(html, description));
  return h("span", { class: "lr-grow" }, h("span", {}, number, rich(html, name)), more);
}

function withUnit(amount: number, unit: string): string {
  const number = String(Number(amount.toFixed(6)));
  if (/^[€$£¥₹]/.test(unit)) return unit[0] + number + unit.slice(1);
  return unit && unit !== "%" ? `${number} ${unit}` : number + unit;
}

export function budget(view: BudgetView, labelledBy: string): Control {
  const money = (amount: number) => withUnit(amount, view.unit);
  const entries = view.items.map((item) => ({
    value: item.id,
    label: [
      described(view, item.name, item.description),
      h("span", { class: "lr-cost" }, money(item.cost)),
    ],
  }));
  const list = tickList("checkbox", entries, labelledBy);
  const bar = h("div");
  const words = h("span", { role: "status" });
  const meter = h("div", { class: "lr-meter", "aria-hidden": "true" }, bar);
  const total = h("div", { class: "lr-total" }, meter, words);
  function add() {
    const picked = view.items.filter((item) => list.get().includes(item.id));
    const spent = Number(picked.reduce((sum, item) => sum + item.cost, 0).toFixed(6));
    const isOver = spent > view.budget;
    const rest = `${money(Math.abs(view.budget - spent))} ${isOver ? "over budget" : "left"}`;
    words.textContent = `${money(spent)} of ${money(view.budget)}: ${rest}`;
    bar.style.width = `${Math.min(100, (100 * spent) / view.budget)}%`;
    total.classList.toggle("lr-error", isOver);
  }
  return {
    element: h("div", { oninput: add }, list.element, total),
    get: list.get,
    set(value) {
      list.set(value);
      add();
    },
  };
}

export function triage(view: TriageView, labelledBy: string): Control {
  const ratings = grid(
    "failureMode",
    view.risks.map((risk) => risk.text),
    [
      { name: "likelihood", title: "Likelihood", options: view.likelihood },
      { name: "impact", title: "Impact", options: view.impact },
    ],
    view.html,
  );
  const bands = view.risks.map(() => h("span", { class: "lr-band" }));
  const cells = view.bands.map((row) => row.map((band) => h("td", { "data-band": band })));
  function paint() {
    const places = ratings
      .get()
      .map((row): [number, number] => [
        view.likelihood.indexOf(asText(row.likelihood)),
        view.impact.indexOf(asText(row.impact)),
      ]);
    bands.forEach((band, at) => {
      const [row, column] = places[at] ?? [-1, -1];
      band.dataset.band = view.bands[row]?.[column] ?? "";
      fill(band, band.dataset.band);
    });
    cells.forEach((line, row) => {
      line.forEach((cell, column) => {
        const here = places.flatMap((place, at) => (same(place, [row, column]) ? [at + 1] : []));
        cell.classList.toggle("lr-filled", here.length > 0);
        fill(
          cell,
          h("span", { class: "lr-small" }, cell.dataset.band),
          " ",
          h("b", {}, here.join(", ")),
        );
      });
    });
  }
  const rows = view.risks.map((risk, at) => [
    described(view, risk.text, risk.description, `${at + 1}. `),
    ...(ratings.selects[at] ?? []),
    bands[at],
  ]);
  const matrix = view.likelihood.map((name, at) => [name, ...(cells[at] ?? [])]).reverse();
  const element = h(
    "div",
    { oninput: paint },
    table(["Risk", "Likelihood", "Impact", "Band"], rows, { "aria-labelledby": labelledBy }),
    table(["Likelihood", ...view.impact], matrix, {
      class: "lr-matrix",
      "aria-label": "Your risks, by likelihood and impact",
    }),
  );
  return {
    element,
    get: ratings.get,
    set(value) {
      ratings.set(value);
      paint();
    },
  };
}
