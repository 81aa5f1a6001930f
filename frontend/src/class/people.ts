/** Draw the parts of the live page that name learners. */

import { shownTime } from "../forms/class";
import { button, type Child, h, plural } from "../forms/dom";
import type { Counts, LateWork, People } from "./types";

const MOST_NAMED = 300;
const CHOICES: Record<Counts, [button: string, done: string]> = {
  "on-time": ["Count it as on time", "counted it as on time"],
  "as-it-came": ["Count it as late", "counted it, as of when it came"],
  no: ["Leave it out", "left it out"],
};

const exactly = (time: string) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

function section(title: string, rows: Child[]): Child {
  return rows.length > 0 && h("section", { class: "card" }, h("h2", {}, title), rows);
}

export function waitingForStaff(
  people: People,
  desk: string,
  decide: (work: LateWork, counts: Counts) => unknown,
): Child {
  const undecided = people.late.filter((one) => !one.decision);
  const countAll = async () => {
    for (const one of undecided) await decide(one, "on-time");
  };
  const all =
    undecided.length > 1 ? [button(`Count all ${undecided.length} as on time`, countAll)] : [];
  const request = ({ name, id, question, text }: People["regrades"][number]) =>
    h(
      "p",
      { class: "comment" },
      h("b", {}, `${name}, `),
      h("a", { href: `${desk}#${encodeURIComponent(id)}` }, question),
      `: ${text}`,
    );
  return [
    section("Work that came too late", [
      ...all,
      ...people.late.map((one) => lateWork(one, decide)),
    ]),
    section("Requests for a regrade", people.regrades.map(request)),
  ];
}

function lateWork(work: LateWork, decide: (work: LateWork, counts: Counts) => unknown): Child {
  const { decision } = work;
  const choices = (Object.keys(CHOICES) as Counts[])
    .filter((one) => one !== decision?.counts && (work.hasDueDate || one !== "as-it-came"))
    .map((one) => button(CHOICES[one][0], () => decide(work, one)));
  const claim = work.written
    ? ` Their computer says that it was done by ${exactly(work.written)}.`
    : "";
  return h(
    "div",
    { class: "late" },
    h(
      "p",
      {},
      h("b", {}, work.name),
      `: their work counts up to ${shownTime(work.end)}, and this came by ${exactly(work.came)}.${claim}`,
    ),
    work.work.map((text) => h("div", { class: "answer" }, text)),
    h(
      "p",
      { class: "controls" },
      decision && h("b", {}, `${decision.who} ${CHOICES[decision.counts][1]}.`),
      choices,
    ),
  );
}

export function whoIsWhere(people: People, wanted: string): Child {
  const isWanted = (name: string) => name.toLowerCase().includes(wanted.trim().toLowerCase());
  const stuck = people.stuck
    .filter(({ name }) => isWanted(name))
    .map(({ name, question, misses, hints, answer }) =>
      h(
        "tr",
        {},
        h("td", {}, name),
        h("td", {}, question),
        h("td", { class: "said" }, answer),
        h("td", { class: "figure muted" }, `${misses} wrong, ${plural(hints, "hint")}`),
      ),
    );
  const list = (title: string, all: string[]) => {
    const names = all.filter(isWanted);
    const more = names.length > MOST_NAMED ? `, and ${names.length - MOST_NAMED} more` : "";
    return (
      names.length > 0 &&
      h(
        "p",
        {},
        h("b", {}, `${title} (${names.length}): `),
        names.slice(0, MOST_NAMED).join("; "),
        more,
      )
    );
  };
  return [
    section("Stuck", stuck.length ? [h("table", {}, stuck)] : []),
    section("Who is where", [
      list("Not started", people.notStarted),
      list("At work", people.working),
      list("Closed before they handed in", people.outOfTime),
      list("Handed in", people.handedIn),
    ]),
  ];
}
