function table(headings, rows, attributes = {}) {
  const head = h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)));
  const body = rows.map(([name, ...cells]) =>
    h("tr", {}, h("th", { scope: "row" }, name), cells.map((cell) => (cell?.tagName === "TD" ? cell : h("td", {}, cell)))),
  );
  return h("div", { class: "lr-scroll" }, h("table", attributes, h("thead", {}, head), h("tbody", {}, body)));
}

/** A dropdown for each row and column. Its value is a list of rows, each named under `label`. */
function grid(label, names, columns) {
  const selects = names.map((name) =>
    columns.map((column) => dropdown(column.options, { "aria-label": `${name}: ${column.title}` })),
  );
  return {
    selects,
    get: () =>
      names.map((name, row) => ({
        [label]: name,
        ...Object.fromEntries(columns.map((column, at) => [column.name, selects[row][at].value || null])),
      })),
    set: (value) =>
      names.forEach((name, row) => {
        const given = asList(value).find((one) => one?.[label] === name);
        columns.forEach((column, at) => (selects[row][at].value = given?.[column.name] ?? ""));
      }),
  };
}

CONTROLS.match = (view, labelledBy) => {
  const { selects, get, set } = grid(view.label, view.rows, view.columns);
  const headings = [view.label, ...view.columns.map((column) => column.title)];
  const rows = view.rows.map((name, at) => [name, ...selects[at]]);
  return { element: table(headings, rows, { "aria-labelledby": labelledBy }), get, set };
};

function described(name, description) {
  return h("span", { class: "lr-grow" }, name, description && h("span", { class: "lr-muted lr-small" }, description));
}

CONTROLS.budget = (view, labelledBy) => {
  const money = (amount) => withUnit(amount, view.unit);
  const entries = view.items.map((item) => ({
    value: item.id,
    label: [described(item.name, item.description), h("span", { class: "lr-cost" }, money(item.cost))],
  }));
  const list = tickList("checkbox", entries, labelledBy);
  const bar = h("div");
  const words = h("span", { role: "status" });
  const total = h("div", { class: "lr-total" }, h("div", { class: "lr-meter", "aria-hidden": "true" }, bar), words);
  const add = () => {
    const picked = view.items.filter((item) => list.get().includes(item.id));
    const spent = Number(picked.reduce((sum, item) => sum + item.cost, 0).toFixed(6));
    const over = spent > view.budget;
    const rest = over ? `${money(spent - view.budget)} over budget` : `${money(view.budget - spent)} left`;
    words.textContent = `${money(spent)} of ${money(view.budget)}: ${rest}`;
    bar.style.width = `${Math.min(100, (100 * spent) / view.budget)}%`;
    total.classList.toggle("lr-error", over);
  };
  const set = (value) => {
    list.set(value);
    add();
  };
  return { element: h("div", { oninput: add }, list.element, total), get: list.get, set };
};

CONTROLS.triage = (view, labelledBy) => {
  const axes = [
    { name: "likelihood", title: "Likelihood", options: view.likelihood },
    { name: "impact", title: "Impact", options: view.impact },
  ];
  const ratings = grid("failureMode", view.risks.map((risk) => risk.text), axes);
  const bands = view.risks.map(() => h("span", { class: "lr-band" }));
  const cells = view.bands.map((row) => row.map((band) => h("td", { "data-band": band })));
  const paint = () => {
    const places = ratings.get().map((row) => [view.likelihood.indexOf(row.likelihood), view.impact.indexOf(row.impact)]);
    places.forEach(([row, column], at) => {
      bands[at].textContent = bands[at].dataset.band = view.bands[row]?.[column] ?? "";
    });
    cells.forEach((line, row) =>
      line.forEach((cell, column) => {
        const here = places.flatMap((place, at) => (same(place, [row, column]) ? [at + 1] : []));
        cell.classList.toggle("lr-filled", here.length > 0);
        fill(cell, h("span", { class: "lr-small" }, cell.dataset.band), " ", h("b", {}, here.join(", ")));
      }),
    );
  };
  const rows = view.risks.map((risk, at) => [
    described(`${at + 1}. ${risk.text}`, risk.description),
    ...ratings.selects[at],
    bands[at],
  ]);
  const matrix = view.likelihood.map((name, at) => [name, ...cells[at]]).reverse();
  const element = h(
    "div",
    { oninput: paint },
    table(["Risk", "Likelihood", "Impact", "Band"], rows, { "aria-labelledby": labelledBy }),
    table(["Likelihood", ...view.impact], matrix, { class: "lr-matrix", "aria-label": "Your risks, by likelihood and impact" }),
  );
  const set = (value) => {
    ratings.set(value);
    paint();
  };
  return { element, get: ratings.get, set };
};
