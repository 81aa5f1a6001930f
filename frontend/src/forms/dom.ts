import DOMPurify from "dompurify";

export type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined | EventListener>;

/** Make an element. Children that are strings become text, never markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...nodes(children));
}

function nodes(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [String(child)] : [];
}

/** An element of the lesson's rendered Markdown, sanitised since a notebook may be anyone's. */
export function authored(tag: "div" | "span", html: string, attributes: Attributes = {}) {
  const safe = DOMPurify.sanitize(html, {
    USE_PROFILES: { html: true, mathMl: true },
    FORBID_TAGS: ["style", "form", "input", "button"],
    FORBID_ATTR: ["id", "name", "class"],
    ADD_ATTR: ["columnalign"],
    ALLOW_DATA_ATTR: false, // JupyterLab runs the command in `data-commandlinker-command`.
    RETURN_DOM_FRAGMENT: true,
  });
  const element = h(tag, attributes, safe);
  for (const styled of element.querySelectorAll("[style]:not(th, td)"))
    styled.removeAttribute("style");
  for (const link of element.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  }
  return element;
}

/** A text of the lesson's: rendered if `html` has it, and otherwise as it is. */
export function rich(html: Record<string, string> | undefined, text: string): Child {
  const found = html && Object.hasOwn(html, text) ? html[text] : undefined;
  return found === undefined ? text : authored("span", found, { class: "lr-prose lr-rich" });
}

/** Redraws an element only when its data has changed, or a screen reader would announce it again. */
export function redrawn(element: Element): (data: unknown, draw: () => Child) => void {
  let shown: string | undefined;
  return (data, draw) => {
    const now = JSON.stringify(data);
    if (now !== shown) fill(element, draw());
    shown = now;
  };
}

/** A button that keeps the focus while it is unavailable, and takes a double click for one. */
export function button(label: Child, onPress: () => unknown, attributes: Attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", (event) => {
    if (element.ariaDisabled !== "true" && event.detail < 2) onPress();
  });
  return element;
}

export function icon(symbol: string) {
  return h("span", { class: "lr-icon", "aria-hidden": "true" }, symbol);
}

export function notice(tone: string, symbol: string, ...children: Child[]) {
  return h("div", { class: `lr-notice lr-${tone}` }, icon(symbol), h("div", {}, ...children));
}

/** Keep keys typed in a form from JupyterLab, to which `b` means "insert a cell". */
export function keepKeys(root: HTMLElement): void {
  root.addEventListener("keydown", (event) => {
    const saves = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s";
    if (event.key === "Escape") root.closest<HTMLElement>(".jp-Cell")?.focus();
    if (!saves) event.stopPropagation();
  });
}

export const uniqueId = () => `lr-${Math.random().toString(36).slice(2)}`;
export const same = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);
export const rounded = (number: number) => Number(number.toFixed(2));
export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const asText = (value: unknown) => String(value ?? "");

/** Gives a word its capital. A symbol such as `x` or `pH` stays as it is. */
export function capitalised(text: string): string {
  return /^\p{Ll}{2,}( |$)/u.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value == null ? [] : [value];
}

export function asRecord(value: unknown): Record<string, unknown> {
  return value && typeof value === "object" ? (value as Record<string, unknown>) : {};
}

/** A browser may refuse to store anything. */
export function stored<Value>(action: () => Value): Value | null {
  try {
    return action();
  } catch {
    return null;
  }
}
