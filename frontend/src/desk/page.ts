/** The page's fixed elements, its line to the server, and small ways of writing things. */

import { keptToken } from "../class/token";
import { type Child, fill, h, rounded } from "../forms/dom";
import type { Conflict } from "./types";

export function $<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export const input = (id: string) => $<HTMLInputElement>(id);
export const areNamesHidden = () => input("hide-names").checked;
export const marker = () => input("marker").value.trim() || input("marker").defaultValue;
export const figure = (value?: number | null) => (value == null ? "–" : String(rounded(value)));
export const signed = (value: number) => `${value < 0 ? "−" : "+"}${figure(Math.abs(value))}`;

/** Read a number as it was typed, with either decimal mark. */
export function typedNumber(text: string): number | null {
  const plain = text.trim().replace(",", ".").replace(/^[−–]/, "-");
  return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : null;
}

/** An element of HTML that the server has rendered, with all of a learner's escaped or sanitised. */
export function rendered(tag: "div" | "span" | "li" | "mark", html: string, kind?: string) {
  return Object.assign(h(tag, { class: kind }), { innerHTML: html });
}

/** The server said no. */
export class Refusal extends Error {
  conflict?: Conflict;
  isStale?: boolean;
}

export class Unreachable extends Error {
  override message =
    "The desk's server cannot be reached, so nothing more is saved. What you typed is kept." +
    (isOnClassServer ? "" : " Start `lessonrun review` again.");
}

/** `review` puts its token in the address. The class server's page leaves its own in the tab. */
const ownToken = new URLSearchParams(location.search).get("token");
export const isOnClassServer = ownToken === null;
const token = ownToken ?? keptToken();

async function call<Reply>(path: string, request: RequestInit): Promise<Reply> {
  const headers = { Authorization: `Bearer ${token}` };
  let response: Response;
  let reply: Reply & { error?: string };
  try {
    response = await fetch(`api/${path}`, { ...request, headers });
    reply = await response.json();
  } catch {
    throw new Unreachable();
  }
  if (!response.ok) throw Object.assign(new Refusal(reply.error), reply);
  return reply;
}

export function get<Reply>(path: string, query: Record<string, string> = {}) {
  return call<Reply>(`${path}?${new URLSearchParams(query)}`, {});
}

export function post<Reply>(path: string, body: object = {}) {
  return call<Reply>(path, { method: "POST", body: JSON.stringify(body) });
}

export function complain(error: unknown): void {
  fill($("trouble"), error instanceof Error ? error.message : String(error));
}

/** A button that takes a double click for one, and shows what goes wrong. */
export function action(label: Child, run: () => unknown, attributes = {}) {
  return onPress(h("button", { type: "button", ...attributes }, label), run);
}

export function onPress<Kind extends HTMLElement>(element: Kind, run: () => unknown): Kind {
  element.addEventListener("click", (event) => {
    event.preventDefault();
    if (event.detail < 2) attempt(run);
  });
  return element;
}

export async function attempt(run: () => unknown): Promise<void> {
  try {
    await run();
  } catch (error) {
    complain(error);
  }
}
