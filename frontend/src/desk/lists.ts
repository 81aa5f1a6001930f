/** Draw the lists around the answer: the questions, the answers, a group's members, the markers. */

import { type Child, fill, h, plural } from "../forms/dom";
import { nameOf } from "./card";
import { keptDraft } from "./drafts";
import { $, action, areNamesHidden, figure } from "./page";
import type { Group, Queue } from "./queue";
import type { Entry, Overview } from "./types";

const MOST_LISTED = 120;

export function drawQuestions(overview: Overview, queue: Queue, open: (id: string) => unknown) {
  const tab = ({ id, title, waiting }: Overview["questions"][number]) => {
    const count = waiting > 0 && h("span", { class: "waiting", title: "To review" }, waiting);
    return action([title, count], () => open(id), { "aria-current": String(id === queue.id) });
  };
  document.title = `Review: ${overview.title}`;
  fill($("title"), overview.title);
  fill($("questions"), overview.questions.map(tab));
  const held = plural(overview.held.length, "submission");
  fill($("held"), `${held} cannot be marked until you say whose: see lessonrun confirm.`);
  $("held").hidden = !overview.held.length;
}

export function drawMarkers(overview: Overview, queue: Queue): void {
  const titles = new Map(overview.questions.map((one) => [one.id, one.title]));
  const places = queue.markers.map((one) => `${one.marker} is on ${titles.get(one.question)}`);
  fill(
    $("markers"),
    [...new Set(places)].map((place) => h("li", {}, place)),
  );
}

export function drawGroups(queue: Queue, current: number, open: (group: Group) => unknown): void {
  const first = Math.max(0, current - MOST_LISTED / 4);
  const row = (group: Group, at: number) => {
    const [{ waiting, marker, status, points, preview, hasRequest }] = group;
    const [other] = queue.markersOf(group[0]);
    const isUnsaved = group.some(({ key }) => keptDraft(queue.id, key));
    const settled = marker ? `by ${marker}` : status;
    const state = other
      ? `with ${other}`
      : hasRequest
        ? "regrade"
        : waiting
          ? "to review"
          : settled;
    const cells = [
      h(
        "span",
        { class: `state ${waiting || isUnsaved ? "doubtful" : "muted"}` },
        isUnsaved ? "not saved" : state,
      ),
      h("span", { class: "figure" }, figure(points)),
      h("span", { class: "figure muted" }, `× ${group.length}`),
      h("span", { class: "preview" }, preview),
    ];
    return h(
      "li",
      {},
      action(cells, () => open(group), { "aria-current": String(first + at === current) }),
    );
  };
  fill($("groups"), queue.groups.slice(first, first + MOST_LISTED).map(row));
}

interface Choosing {
  isOpen: boolean;
  onOpen: (isOpen: boolean) => void;
  choose: (learners: string[]) => unknown;
  showAll: (learner: string) => unknown;
}

/** Let the marker split a group, by choosing whom the mark is for. */
export function members(group: Entry[], chosen: string[], choosing: Choosing): Child {
  const all = (learner: string) =>
    action("All their work", () => choosing.showAll(learner), { class: "link" });
  const whole =
    chosen.length === 1 && chosen[0] !== undefined && !areNamesHidden() && all(chosen[0]);
  if (group.length < 2) return whole;
  const picked = new Set(chosen);
  const box = (entry: Entry, at: number) => {
    const onchange = () => {
      const next = group.filter(({ key }) => picked.has(key) !== (key === entry.key));
      choosing.choose((next.length ? next : [entry]).map(({ key }) => key));
    };
    const tick = h("input", { type: "checkbox", checked: picked.has(entry.key), onchange });
    const name = nameOf(entry, at);
    const only = { class: "link", "aria-label": `Only ${name}` };
    return h(
      "div",
      {},
      h("label", {}, tick, ` ${name}`),
      action("only", () => choosing.choose([entry.key]), only),
    );
  };
  const list = h("div", { class: "members" }, choosing.isOpen && group.map(box));
  const ontoggle = () => {
    choosing.onOpen(details.open);
    if (details.open && !list.hasChildNodes()) fill(list, group.map(box));
  };
  const rest = group.length - chosen.length;
  const summary = rest
    ? `${plural(rest, "other")} with this answer will not get this mark`
    : "Mark only some of them";
  const everyone =
    rest > 0 &&
    action("Choose all", () => choosing.choose(group.map(({ key }) => key)), { class: "link" });
  const details = h(
    "details",
    { open: choosing.isOpen, ontoggle },
    h("summary", {}, summary),
    everyone,
    list,
  );
  return [whole, details];
}
