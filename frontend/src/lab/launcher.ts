/** List the course's lessons in JupyterLab's launcher. */

import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Dialog, showDialog, showErrorMessage } from "@jupyterlab/apputils";
import type { IDocumentManager } from "@jupyterlab/docmanager";
import type { ILauncher } from "@jupyterlab/launcher";
import { lessonIcon } from "./icon";
import { callServer } from "./server";

const OPEN = "lessonrun:open-lesson";

interface Listed {
  id: string;
  title: string;
  /** Null until the learner has a copy. */
  path: string | null;
  inCourse: boolean;
  /** In words, for an assignment whose clock has yet to be started. */
  timeLimit?: string;
}

/** Notebook 7 has no launcher, but asking still has the server get ready for a lesson. */
export async function listLessons(
  app: JupyterFrontEnd,
  documents: IDocumentManager,
  launcher: ILauncher | null,
) {
  const settings = app.serviceManager.serverSettings;
  const { lessons = [] } = await callServer<{ lessons: Listed[] }>(settings, "lessons");
  const find = (id: unknown) => lessons.find((lesson) => lesson.id === id);

  async function open(lesson: Listed) {
    if (lesson.timeLimit && !lesson.path && !(await agreesToBegin(lesson))) return;
    const isBegun = lesson.timeLimit && lesson.path;
    if (lesson.inCourse && !isBegun && !(lesson.path && documents.findWidget(lesson.path))) {
      const started = await callServer<Pick<Listed, "path">>(settings, "lessons", {
        id: lesson.id,
      });
      lesson.path = started.path ?? lesson.path;
      if (started.error) void showErrorMessage(lesson.title, started.error);
    }
    return lesson.path && documents.openOrReveal(lesson.path, "Notebook");
  }

  app.commands.addCommand(OPEN, {
    label: ({ id }) => find(id)?.title ?? "Lesson",
    caption: ({ id }) => `Open the lesson “${find(id)?.title}”`,
    icon: lessonIcon,
    execute: ({ id }) => {
      const lesson = find(id);
      return lesson && open(lesson);
    },
  });
  lessons.forEach(({ id }, rank) => {
    launcher?.add({ command: OPEN, args: { id }, category: "Lessons", categoryRank: -1, rank });
  });
}

async function agreesToBegin({ title, timeLimit }: Listed): Promise<boolean> {
  const { button } = await showDialog({
    title,
    body: `You will have ${timeLimit}, and the clock cannot be stopped.`,
    buttons: [Dialog.cancelButton({ label: "Not now" }), Dialog.okButton({ label: "Begin" })],
    defaultButton: 0,
  });
  return button.accept;
}
