/** What a learner is told at the top of the lesson. */

import type { INotebookModel } from "@jupyterlab/notebook";
import { asList, asRecord, asText, button, type Child, h, notice } from "../forms/dom";
import type { Reply } from "../forms/types";

export const UPDATE_NOTE = "lessonrun_update";

export function updateNote(model: INotebookModel): Child {
  const { changes, backup } = asRecord(model.getMetadata(UPDATE_NOTE));
  const items = asList(changes)
    .map(asRecord)
    .map(({ text, code }) =>
      h("li", {}, asText(text), Boolean(code) && h("pre", {}, asText(code))),
    );
  return (
    items.length > 0 &&
    notice(
      "plain lr-update",
      "↻",
      h("b", {}, "This notebook has been updated, and your work is kept."),
      h("ul", {}, items),
      Boolean(backup) &&
        h("p", { class: "lr-small" }, "Your backup is in ", h("code", {}, asText(backup)), "."),
      button("Got it", () => model.deleteMetadata(UPDATE_NOTE)),
    )
  );
}

export function outdatedNote(update: () => Promise<Reply>): Child {
  const said = h("span", {}, "Your instructor has changed this lesson. Updating keeps your work.");
  const get = button("Get the update", async () => {
    get.ariaDisabled = "true";
    const { error } = await update();
    get.ariaDisabled = "false";
    if (error) said.textContent = error;
  });
  return notice("warning", "↻", h("div", { class: "lr-line" }, said, get));
}

/** An author's mistake, with the line that it names, since cells show no line numbers. */
export function mistakeNote(mistake: string, source: string): Child {
  const number = Number(/^line (\d+):/.exec(mistake)?.[1]);
  const line = source.split("\n")[number - 1];
  const said = mistake.charAt(0).toUpperCase() + mistake.slice(1);
  return notice(
    "error lr-mistake",
    "✗",
    said,
    line !== undefined && h("pre", {}, `${number} | ${line}`),
  );
}
