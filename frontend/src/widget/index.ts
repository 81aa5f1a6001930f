/** The forms as anywidget views, for an editor that lacks our JupyterLab extension. */

import { fill, h } from "../forms/dom";
import { ProgressCard } from "../forms/progress";
import { QuestionForm } from "../forms/question";
import type { Progress, QuestionState, QuestionView } from "../forms/types";
import { watchCells } from "./cells";
import { Link, type Model } from "./link";

const REHEARSAL_MS = 90_000;
const RECHECK_MS = 3000;

function question(model: Model, root: HTMLElement) {
  const view = model.get<QuestionView>("view");
  const link = new Link(model, (text) => form.showTrouble(text));
  const cells = watchCells(model, view.cell, () =>
    link.request({ action: "look", question: view.id, sources: cells.sources() }),
  );
  const form = new QuestionForm(view, model.get("state"), {
    request: (request, onWait) => link.request({ ...request, sources: cells.sources() }, onWait),
  });
  const update = () => form.update(model.get<QuestionState>("state"));
  model.on("change:state", update);
  root.append(form.element);
  return () => {
    void form.close();
    model.off("change:state", update);
    cells.close();
    link.close();
  };
}

function progress(model: Model, root: HTMLElement) {
  const link = new Link(model, (text) => card.showTrouble(text));
  const card = new ProgressCard(
    {
      advice: "Save the notebook, and press Hand in to make the file that holds your answers.",
      async handIn(onWait) {
        onWait("Making the file, and trying any code from the top…");
        await model.widget_manager?.context?.save().catch(() => {}); // The editor says why.
        return link.request({ action: "look", file: "write" }, onWait, REHEARSAL_MS);
      },
      async download() {
        const reply = await link.request({ action: "look", file: "read" });
        if (reply.content) {
          const href = URL.createObjectURL(
            new Blob([reply.content], { type: "application/x-ipynb+json" }),
          );
          h("a", { href, download: reply.file }).click();
        }
        return reply;
      },
    },
    "Progress and hand-in",
  );
  const update = () => card.update(model.get<Progress>("state"));
  update();
  model.on("change:state", update);
  root.append(card.element);

  // Saving the notebook tells the kernel nothing, so ask it, but only while this is on screen.
  let recheck: number | undefined;
  const watcher = new IntersectionObserver(([seen]) => {
    clearInterval(recheck);
    const ask = () => model.get<Progress>("state").handIn && link.request({ action: "look" });
    if (seen?.isIntersecting) recheck = setInterval(ask, RECHECK_MS);
  });
  watcher.observe(card.element);
  return () => {
    clearInterval(recheck);
    watcher.disconnect();
    model.off("change:state", update);
    link.close();
  };
}

/** The set-up cell's line. It may be far off screen, so bad news also goes on top of the notebook. */
function status(model: Model, root: HTMLElement) {
  const line = h("span", { class: "lr-badge", role: "status" }, "✓ lessonrun is saving your work");
  const panel = () =>
    root.closest(".jp-NotebookPanel") ??
    document.querySelector(".jp-NotebookPanel:not(.lm-mod-hidden)");
  const link = new Link(model, (text) => {
    line.classList.add("lr-failed");
    fill(line, `✗ ${text}`);
    panel()?.querySelector(".lr-banner")?.remove();
    panel()?.append(h("div", { class: "lr-banner", role: "alert" }, text));
  });
  root.append(line);
  // The element is not in the page until after this returns.
  setTimeout(() => panel()?.querySelector(".lr-banner")?.remove(), 100);
  return () => link.close();
}

const ROLES = { question, progress, status };

export default {
  render: ({ model, el }: { model: Model; el: HTMLElement }) =>
    ROLES[model.get<keyof typeof ROLES>("role")](model, el),
};
