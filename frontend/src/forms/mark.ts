/** Draw a question's released mark, with the way to ask for a regrade. */

import { button, type Child, fill, h, notice, plural, rounded } from "./dom";
import type { Mark, QuestionView, Reply } from "./types";
import { remarks, statusChip } from "./verdict";

export function drawMark(
  view: QuestionView,
  mark: Mark,
  hasNewerDraft: boolean,
  ask: (why: string) => Promise<Reply>,
): Child {
  if (mark.isExcused) return notice("plain lr-mark", "–", "You are excused from this question.");
  const said = [
    mark.points === null
      ? "Not marked yet"
      : `${rounded(mark.points)} of ${plural(mark.maxPoints, "point")}`,
    mark.points !== null && mark.isProvisional && "Provisional: marking may change this",
    hasNewerDraft && "For your submitted answer, not the one above",
    mark.wasRegraded && "Looked at again, as you asked",
  ];
  return h(
    "div",
    { class: "lr-parts lr-mark" },
    h(
      "div",
      { class: "lr-line" },
      statusChip(mark.points === null ? "submitted" : "marked"),
      h("b", {}, said.filter(Boolean).join(" · ")),
    ),
    remarks(view, { aiFeedback: mark.remarks }, mark.html),
    mark.comment && notice("plain lr-comment", "✎", h("b", {}, "From your marker: "), mark.comment),
    mark.request
      ? notice("plain lr-comment", "…", "You have asked for a regrade: ", h("q", {}, mark.request))
      : regrade(ask),
  );
}

function regrade(ask: (why: string) => Promise<Reply>): Child {
  const why = h("textarea", {
    rows: 2,
    maxlength: 2000,
    "aria-label": "Why should it be looked at again?",
    placeholder: "Why should it be looked at again?",
  });
  const open = button("Ask for a regrade", () => {
    const cancel = button("Cancel", () => {
      fill(place, h("div", {}, open));
      open.focus();
    });
    fill(
      place,
      why,
      h(
        "div",
        { class: "lr-line" },
        button("Send the request", () => ask(why.value)),
        cancel,
      ),
    );
    why.focus();
  });
  const place = h("div", { class: "lr-parts" }, h("div", {}, open));
  return place;
}
