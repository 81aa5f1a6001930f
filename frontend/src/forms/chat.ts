/** The control of a role-play. It edits the whole answer, of which lessonrun writes most. */

import { asList, asRecord, asText, fill, h, plural, rich, same, uniqueId } from "./dom";
import type { Control } from "./inputs";
import type { Answer, QuestionView } from "./types";

export interface ChatView extends QuestionView {
  persona: { name: string; description: string };
  opening: string;
  turns: number;
  start: number;
}

export interface Chat extends Control<Answer> {
  box: HTMLTextAreaElement;
  isOver(): boolean;
  hasBegun(): boolean;
}

export function chatControl(view: ChatView): Chat {
  const { name, description } = view.persona;
  const log = h("div", {
    class: "lr-log",
    role: "log",
    "aria-label": `Conversation with ${name}`,
    tabindex: 0,
  });
  const bar = h("div");
  const mood = h("span", { id: uniqueId() });
  const meter = h("div", { class: "lr-meter", role: "meter", "aria-labelledby": mood.id }, bar);
  const box = h("textarea", {
    rows: 2,
    "aria-label": `What you say to ${name}`,
    placeholder: "Enter sends. Shift+Enter starts a new line.",
  });
  let answer: Answer = {};
  let shown: unknown[] = [];

  const turns = () =>
    asList(answer[String(view.field)])
      .map(asRecord)
      .filter((turn) => turn.speaker);
  const isOver = () => Boolean(answer.endedReason) && answer.endedReason !== "connection";
  const bubble = ({ speaker, text }: Record<string, unknown>) =>
    h(
      "div",
      { class: speaker === name ? "lr-theirs" : "lr-mine" },
      h("b", {}, asText(speaker)),
      h("div", {}, speaker === name ? rich(view.html, asText(text)) : asText(text)),
    );

  function set(value: unknown) {
    answer = asRecord(value);
    const said = [{ speaker: name, text: view.opening }, ...turns()];
    // Only new turns are added, so that a screen reader does not read the whole log again.
    if (!same(shown, said.slice(0, shown.length))) fill(log);
    log.append(...said.slice(log.children.length).map(bubble));
    log.scrollTop = log.scrollHeight;
    shown = said;
    const sentiment = Number(turns().at(-1)?.sentiment ?? view.start);
    const left = view.turns - turns().filter((turn) => turn.speaker !== name).length;
    fill(mood, `Sentiment ${sentiment} of 100`, !isOver() && ` · ${plural(left, "turn")} left`);
    meter.setAttribute("aria-valuenow", String(sentiment));
    bar.style.width = `${sentiment}%`;
    box.value = asText(answer.unsent);
    box.hidden = isOver();
  }

  return {
    element: h(
      "div",
      { class: "lr-parts" },
      h(
        "div",
        { class: "lr-muted" },
        h("b", {}, name),
        description && [": ", rich(view.html, description)],
      ),
      log,
      h("div", { class: "lr-total" }, meter, mood),
      box,
    ),
    box,
    isOver,
    hasBegun: () => turns().length > 0,
    get: () => (isOver() ? answer : { ...answer, unsent: box.value }),
    set,
  };
}
