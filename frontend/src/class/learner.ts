/** What a learner sees if they open their link in a browser. */

import { shownTime } from "../forms/class";
import { button, type Child, fill, h } from "../forms/dom";
import { token } from "./server";
import type { Assignment, Times, Welcome } from "./types";

export function times({ opens, due, closes }: Times): string[] {
  const isToCome = opens && Date.parse(opens) > Date.now();
  const said = [
    isToCome && `opens ${shownTime(opens)}`,
    due && `due ${shownTime(due)}`,
    closes && `closes ${shownTime(closes)}`,
  ];
  return said.filter((one): one is string => Boolean(one));
}

export function learnerPage(welcome: Welcome): Child {
  return [
    h("h1", {}, welcome.title),
    h("p", { class: "muted" }, `You are ${welcome.name}.`),
    welcome.isOnAHub
      ? h("p", {}, "Open JupyterLab, and pick a lesson in its launcher.")
      : command(),
    welcome.assignments.map(assignment),
  ];
}

function command(): Child {
  const text = `lessonrun start "${location.href}#${token}"`;
  const shown = h("pre", { class: "answer" }, text);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(shown);
    await navigator.clipboard?.writeText(text);
    fill(copy, navigator.clipboard ? "Copied" : "Now press Ctrl+C");
  });
  return [
    h(
      "p",
      {},
      "To work on your lessons, run this in a terminal, on a computer that has lessonrun:",
    ),
    shown,
    h(
      "p",
      {},
      copy,
      h("span", { class: "muted" }, " Keep it to yourself: whoever has it can answer as you."),
    ),
  ];
}

function assignment(one: Assignment): Child {
  const about = [
    one.state === "closed" ? "closed" : times(one),
    one.timeLimit ? `time limit ${one.timeLimit}` : [],
  ].flat();
  const lesson = ({ title, handedIn, hasMarks }: Assignment["lessons"][number]) => {
    const state = hasMarks
      ? "Your marks are in the notebook"
      : handedIn
        ? `Handed in ${shownTime(handedIn)}`
        : "Not handed in";
    return h(
      "p",
      { class: "spread" },
      title,
      h("span", { class: handedIn || hasMarks ? "success" : "muted" }, state),
    );
  };
  return h(
    "section",
    { class: "card" },
    h(
      "div",
      { class: "spread" },
      h("h2", {}, one.name),
      h("span", { class: "muted" }, about.join(" · ")),
    ),
    one.lessons.map(lesson),
  );
}
