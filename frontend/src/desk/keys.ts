/** The desk's keyboard. No key acts on an answer that the marker has not had time to see. */

import { fill } from "../forms/dom";
import type { Desk } from "./desk";
import { $, attempt, input } from "./page";

/** Keys that come closer together than this are one burst. */
const BURST_MS = 400;

export function listenToKeys(desk: Desk, commands: Record<string, () => unknown>): void {
  let last = { key: "", at: 0, wasIgnored: false };

  /** Ignore all of a burst that began too early: its tail would mean something else. */
  const isTooEarly = (event: KeyboardEvent, isOnPage: boolean) => {
    const isInBurst = event.timeStamp - last.at < BURST_MS;
    const isBounce = isInBurst && event.key === "Enter" && last.key === "Enter";
    return isOnPage && (desk.isBusy || (isInBurst && last.wasIgnored) || isBounce);
  };

  document.addEventListener("keydown", (event) => {
    if (event.isComposing || ["Shift", "Control", "Alt", "Meta", "Tab"].includes(event.key)) return;
    const target = event.target as HTMLElement;
    const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
    const isOnPage = !(event.ctrlKey || event.metaKey) && (!isTyping || target.id === "points");
    const wasChoosingItem = last.key === "r" && !last.wasIgnored;
    const isIgnored =
      (event.key.length === 1 || event.key === "Enter") && isTooEarly(event, isOnPage);
    last = {
      key: isTyping && !isOnPage ? "" : event.key,
      at: event.timeStamp,
      wasIgnored: isIgnored,
    };
    if (isIgnored) {
      event.preventDefault();
      setTimeout(
        () => fill($("news"), "Keys that came before the next answer did were ignored."),
        BURST_MS,
      );
      return;
    }
    const run = isTyping ? whileTyping(event, target) : onThePage(event, wasChoosingItem);
    if (!run) return;
    event.preventDefault();
    if (!event.repeat) attempt(run);
  });

  const digitOf = ({ code }: KeyboardEvent) => Number(/^(?:Digit|Numpad)([1-9])$/.exec(code)?.[1]);

  function anywhere(event: KeyboardEvent) {
    const target = event.target as HTMLElement;
    const isSave = (event.ctrlKey || event.metaKey) && event.key === "Enter";
    if (isSave && !target.closest("#items, nav")) return () => desk.marking.save();
    if (digitOf(event) && event.altKey && !event.ctrlKey) {
      return () => desk.shown?.form.reuse(desk.queue.question.comments[digitOf(event) - 1]);
    }
    return event.key === "Escape" ? () => target.blur() : undefined;
  }

  function whileTyping(event: KeyboardEvent, { id }: HTMLElement) {
    if (event.ctrlKey || event.metaKey || event.altKey) return anywhere(event);
    if (id === "points" && ["Enter", "c"].includes(event.key)) return commands[event.key];
    if (event.key !== "Enter") return anywhere(event);
    if (id === "find") return () => $("found").querySelector<HTMLElement>(".sure")?.click();
    return id === "why" ? () => undefined : undefined;
  }

  function onThePage(event: KeyboardEvent, wasChoosingItem: boolean) {
    const [{ shown }, digit] = [desk, digitOf(event)];
    if (event.ctrlKey || event.metaKey || event.altKey) return anywhere(event);
    if (digit && wasChoosingItem)
      return () => shown?.form.toggle(desk.queue.question.rubric[digit - 1]);
    if (/^[0-9.,-]$/.test(event.key)) return void input("points").select();
    if (digit && event.shiftKey) return () => shown?.form.flip(shown.card.criteria[digit - 1]);
    if (event.key === "Enter" && (event.target as HTMLElement).matches("button, summary, input"))
      return;
    return Object.hasOwn(commands, event.key) ? commands[event.key] : anywhere(event);
  }
}
