// The files in this folder are joined into one module, in the order that panels.py gives.

/** Make an element. Children that are strings become text, never markup. */
function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

/** Markdown that the lesson's author wrote, rendered in the kernel with raw HTML switched off. */
function authored(tag, html, attributes = {}) {
  const element = h(tag, attributes);
  element.innerHTML = html;
  return element;
}

const uniqueId = () => `lr-${Math.random().toString(36).slice(2)}`;
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const rounded = (number) => Number(number.toFixed(2));
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const asList = (value) => (Array.isArray(value) ? value : value == null ? [] : [value]);

const STATUSES = {
  correct: ["✓", "Correct", "success"],
  partial: ["◐", "Partly right", "warning"],
  wrong: ["✗", "Not yet", "error"],
  unanswered: ["○", "Not answered", "plain"],
  unreadable: ["?", "Could not be read", "warning"],
  incomplete: ["…", "Not finished", "warning"],
  broken: ["!", "Saved, but not scored", "warning"],
  changed: ["!", "Changed since it was checked", "warning"],
  submitted: ["✓", "Submitted", "plain"],
};

function icon(symbol) {
  return h("span", { class: "lr-icon", "aria-hidden": "true" }, symbol);
}

function statusChip(status) {
  const [symbol, words, tone] = STATUSES[status];
  return h("span", { class: `lr-chip lr-${tone}` }, icon(symbol), words);
}

/** A button that keeps the focus while it is unavailable, which a disabled one would drop. */
function button(label, onclick, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", () => element.ariaDisabled !== "true" && onclick());
  return element;
}

/** JupyterLab would take keys typed in a form as its own shortcuts: `b` inserts a cell. */
function keepKeys(root, onSubmit) {
  root.addEventListener("keydown", (event) => {
    const command = event.ctrlKey || event.metaKey;
    if (command && event.key.toLowerCase() === "s") return;
    event.stopPropagation();
    const inLine = event.target.matches("input[type=text]");
    if (event.key === "Enter" && !event.isComposing && (command || inLine)) {
      event.preventDefault();
      onSubmit?.();
    }
  });
}
