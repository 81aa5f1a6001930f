/** lessonrun's JupyterLab extension, which also serves Notebook 7. */

import type { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { IDocumentManager } from "@jupyterlab/docmanager";
import { ILauncher } from "@jupyterlab/launcher";
import { INotebookTracker, type NotebookPanel } from "@jupyterlab/notebook";
import { ToolbarButton } from "@jupyterlab/ui-components";
import { Widget } from "@lumino/widgets";
import { asList, fill, h } from "../forms/dom";
import { lessonIcon } from "./icon";
import { listLessons } from "./launcher";
import { LessonView } from "./lesson";
import { isLesson, isReleased, settingsOf } from "./notebook";
import { keepPlaceOnRunAll } from "./running";
import { Sitting } from "./sitting";

/** In a narrower window the progress panel would crowd the lesson, so it waits to be asked for. */
const ROOM_FOR_THE_PANEL = 1100;

function activate(
  app: JupyterFrontEnd,
  notebooks: INotebookTracker,
  documents: IDocumentManager,
  launcher: ILauncher | null,
): void {
  const lessons = new WeakMap<NotebookPanel, LessonView>();
  const side = new Widget();
  side.id = "lessonrun-progress";
  side.addClass("lr-side");
  Object.assign(side.title, { icon: lessonIcon, caption: "Lesson progress" });

  function showProgress() {
    const lesson = notebooks.currentWidget && lessons.get(notebooks.currentWidget);
    const none = h("p", { class: "lr-card" }, "Open a lesson to see your progress.");
    fill(side.node, lesson?.progress.element ?? none);
  }

  /** What is checked and handed in is on disk, so an edit to a `submit` file has to be there. */
  async function saveFiles(panel: NotebookPanel) {
    if (!asList(settingsOf(panel.context.model).submit).length) return;
    const contexts = Array.from(app.shell.widgets("main"), (one) =>
      documents.contextForWidget(one),
    );
    const edited = contexts.filter((one) => one?.model.dirty && !one.path.endsWith(".ipynb"));
    await Promise.allSettled(edited.map((one) => one?.save()));
  }

  function open(panel: NotebookPanel) {
    const sitting = new Sitting(panel, app.serviceManager.serverSettings, () => saveFiles(panel));
    const { contents } = app.serviceManager;
    const lesson = new LessonView(sitting, { contents, mayAutosave: () => documents.autosave });
    function close() {
      lesson.dispose();
      sitting.dispose();
      lessons.delete(panel);
      showProgress();
    }
    function onFirstReply() {
      sitting.changed.disconnect(onFirstReply);
      if (sitting.isServerAbsent) return close(); // The kernel's widgets draw the forms instead.
      lessons.set(panel, lesson);
      showProgress();
      addProgressPanel(panel);
    }
    sitting.changed.connect(onFirstReply);
    panel.disposed.connect(close);
    keepPlaceOnRunAll(panel.content);
  }

  function addProgressPanel(panel: NotebookPanel) {
    const reveal = () => app.shell.activateById(side.id);
    const button = new ToolbarButton({
      className: "lr-toolbar-button",
      icon: lessonIcon,
      label: "Progress",
      tooltip: "Show the lesson's questions",
      onClick: reveal,
    });
    panel.toolbar.insertAfter("cellType", "lessonrun-progress", button);
    if (side.parent) return;
    app.shell.add(side, "right", { rank: 0 });
    if (isReleased(panel.context.model) && window.innerWidth >= ROOM_FOR_THE_PANEL) {
      void app.restored.then(reveal);
    }
  }

  notebooks.currentChanged.connect(showProgress);
  notebooks.widgetAdded.connect(async (_, panel) => {
    await panel.context.ready;
    const { model } = panel.context;
    // An author's notebook becomes a lesson with its first question.
    function openIfLesson() {
      if (!isLesson(model)) return;
      model.contentChanged.disconnect(openIfLesson);
      open(panel);
    }
    model.contentChanged.connect(openIfLesson);
    openIfLesson();
  });
  void listLessons(app, documents, launcher);
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: "lessonrun:plugin",
  description: "Draws a lesson's questions, and its progress and hand-in.",
  autoStart: true,
  requires: [INotebookTracker, IDocumentManager],
  optional: [ILauncher],
  activate,
};

export default plugin;
