// A control edits one value: { element, get(), set(value), update?(state) }.
// It gets its kind's view, and `labelledBy`, the ids of the elements that name it.

const CONTROLS = {};

function control(view, labelledBy) {
  return (CONTROLS[view.kind] ?? CONTROLS.number)(view, labelledBy);
}

function withUnit(amount, unit) {
  const number = String(Number(amount.toFixed(6)));
  if (/^[€$£¥₹]/.test(unit)) return unit[0] + number + unit.slice(1);
  return unit && unit !== "%" ? `${number} ${unit}` : number + unit;
}

function dropdown(options, attributes) {
  const entries = options.map((name) => h("option", { value: name }, name));
  return h("select", attributes, h("option", { value: "" }, "Choose…"), entries);
}

function tickList(type, entries, labelledBy) {
  const name = uniqueId();
  const inputs = entries.map(({ value }) => h("input", { type, name, value }));
  const role = type === "radio" ? "radiogroup" : "group";
  const labels = entries.map(({ label }, at) => h("label", { class: "lr-option" }, inputs[at], label));
  return {
    element: h("div", { class: "lr-options", role, "aria-labelledby": labelledBy }, labels),
    get: () => inputs.filter((input) => input.checked).map((input) => input.value),
    set: (value) => inputs.forEach((one) => (one.checked = asList(value).map(String).includes(one.value))),
  };
}

CONTROLS.number = (view, labelledBy) => {
  const unit = view.unit && h("span", { id: uniqueId(), class: "lr-muted" }, view.unit);
  const names = unit ? `${labelledBy} ${unit.id}` : labelledBy;
  const input = h("input", { type: "text", autocomplete: "off", "aria-labelledby": names });
  return {
    element: h("div", { class: "lr-line" }, input, unit),
    get: () => input.value,
    set: (value) => (input.value = value ?? ""),
  };
};

CONTROLS.choice = (view, labelledBy) => {
  if (view.offer && !view.several) return offeredChoice(view, labelledBy);
  const entries = view.options.map((one) => ({ value: one.name, label: authored("span", one.html) }));
  const list = tickList(view.several ? "checkbox" : "radio", entries, labelledBy);
  return { ...list, get: () => (view.several ? list.get() : (list.get()[0] ?? null)) };
};

function offeredChoice(view, labelledBy) {
  const select = h("select", { "aria-labelledby": labelledBy });
  let shown;
  const update = (state) => {
    const offered = state?.offered[`${view.offer.question}.${view.offer.field}`] ?? [];
    if (same(offered, shown)) return;
    shown = offered;
    const group = (label, wanted) => {
      const own = view.options.filter((one) => offered.includes(one.name) === wanted);
      return own.length ? h("optgroup", { label }, own.map((o) => h("option", { value: o.name }, o.text))) : null;
    };
    const picked = select.value;
    const rest = group(offered.length ? "Others" : "All", false);
    fill(select, h("option", { value: "" }, "Choose…"), group("From your earlier answer", true), rest);
    select.value = picked;
  };
  update();
  return { element: select, get: () => select.value || null, set: (v) => (select.value = v ?? ""), update };
}

CONTROLS.written = (view, labelledBy) => {
  const { min, max } = view.words;
  const count = h("div", { id: uniqueId(), class: "lr-muted lr-small" });
  const rows = min > 60 ? 12 : view.name ? 2 : 5;
  const box = h("textarea", { rows, "aria-labelledby": labelledBy, "aria-describedby": count.id });
  const range = max ? (min ? `${min} to ${max}` : `at most ${max}`) : min ? `at least ${min}` : "";
  const recount = () => {
    const words = box.value.split(/\s+/).filter(Boolean).length;
    const over = max && words > max ? `, ${words - max} too many` : "";
    count.textContent = plural(words, "word") + (range && ` (${range})`) + over;
    box.style.minHeight = `${rows * 1.5 + 1}em`;
  };
  box.addEventListener("input", recount);
  return {
    element: h("div", {}, box, count),
    get: () => box.value,
    set: (value) => {
      box.value = value ?? "";
      recount();
    },
  };
};

function selfCheck(view) {
  const title = h("div", { id: uniqueId(), class: "lr-label" }, "Check your own work");
  const entries = view.ticks.map((tick) => ({ value: tick.id, label: tick.text }));
  const list = tickList("checkbox", entries, title.id);
  return {
    element: h("div", { class: "lr-part" }, title, list.element),
    get: () => Object.fromEntries(view.ticks.map(({ id }) => [id, list.get().includes(id)])),
    set: (ticks) => list.set(Object.keys(ticks ?? {}).filter((id) => ticks[id])),
  };
}

CONTROLS.code = (view) => ({
  element: h("p", { class: "lr-muted" }, "Write and run the cell ", h("code", {}, view.cell), ", then submit."),
  get: () => null,
  set() {},
});

/** Controls under the keys of one object. */
function keyed(controls, element) {
  const entries = Object.entries(controls);
  return {
    element,
    get: () => Object.fromEntries(entries.map(([key, one]) => [key, one.get()])),
    set: (value) => entries.forEach(([key, one]) => one.set(value?.[key])),
    update: (state) => entries.forEach(([, one]) => one.update?.(state)),
  };
}

CONTROLS.form = (view, labelledBy) => {
  const controls = {};
  const sections = view.parts.map((part) => {
    const isGroup = Boolean(part.parts);
    const title = isGroup ? null : (part.title ?? (part.prompt ? null : part.name));
    const label = h(
      "div",
      { id: uniqueId() },
      title && h("div", { class: "lr-label" }, title),
      authored("div", part.promptHtml, { class: "lr-prose" }),
    );
    controls[part.name] = control(part, isGroup ? labelledBy : label.id);
    if (part.ticks?.length) controls.selfCheck = selfCheck(part);
    const ticks = part.ticks?.length ? controls.selfCheck.element : null;
    return h("div", { class: `lr-part lr-part-${part.kind}` }, label, controls[part.name].element, ticks);
  });
  return keyed(controls, h("div", { class: "lr-parts" }, sections));
};

CONTROLS.rows = (view) => {
  const name = view.title ?? "Row";
  const list = h("div", { class: "lr-rows" });
  let rows = [];
  let state;
  const values = () => rows.map((row) => row.get());
  const edit = (next, focus) => {
    set(next);
    (list.children[focus]?.querySelector("input, select, textarea") ?? add).focus();
    list.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const add = button(`Add a ${name.toLowerCase()}`, () => edit([...values(), {}], rows.length));
  function set(value) {
    const given = asList(value);
    const count = Math.max(view.atLeast, given.length);
    rows = [];
    const boxes = Array.from({ length: count }, (_, at) => {
      const legend = h("legend", { id: uniqueId() }, `${name} ${at + 1}`);
      const row = CONTROLS.form(view, legend.id);
      if (state) row.update(state);
      row.set(given[at]);
      rows.push(row);
      const remove = () => edit(values().filter((_, other) => other !== at), -1);
      const removable = count > view.atLeast;
      return h("fieldset", {}, legend, row.element, removable && button(`Remove ${name.toLowerCase()} ${at + 1}`, remove));
    });
    fill(list, boxes);
    add.hidden = count >= view.atMost;
  }
  const update = (next) => {
    state = next;
    rows.forEach((row) => row.update(next));
  };
  return { element: h("div", {}, list, add), get: values, set, update };
};
