/** Requests to lessonrun in a notebook's kernel, for what the server cannot do. */

import type { NotebookPanel } from "@jupyterlab/notebook";
import type { Kernel } from "@jupyterlab/services";
import { asRecord } from "../forms/dom";
import type { LessonReply } from "./server";

export interface KernelReply extends LessonReply {
  /** Of the cells that were asked about, those that have not yet run as they stand. */
  toRun?: string[];
}

const TRIES = 3;
export const NO_KERNEL =
  "This needs a kernel, and the notebook has none. Choose Kernel ▸ Change Kernel, and try again.";
const STOPPED = "The kernel stopped before it could answer. Your work is kept: try again.";

/**
 * A "look" can be made before the learner has run anything. The notebook's folder is then kept off
 * the path, so that no file that came with the notebook is imported.
 */
const SCRIPT = `
import sys
kept = sys.path[:]
if is_look:
    sys.path[:] = filter(None, kept)
try:
    from IPython import get_ipython
    from lessonrun.learner import in_kernel
    reply = in_kernel(get_ipython()).serve(file, message)
finally:
    if is_look:
        sys.path[:] = kept
`;

export function kernelOf(panel: NotebookPanel): Kernel.IKernelConnection | undefined {
  const kernel = panel.sessionContext.session?.kernel;
  return kernel && kernel.status !== "dead" ? kernel : undefined;
}

/** The request is sent before this returns, so that it comes ahead of a cell that is about to run. */
export async function callKernel(
  kernel: Kernel.IKernelConnection,
  file: string,
  message: { action?: string },
): Promise<KernelReply> {
  const text = JSON.stringify; // JSON's strings are Python's too.
  const given = `dict(file=${text(file)}, message=${text(text(message))}, is_look=${Number(message.action === "look")})`;
  const reply = `(lambda names: (exec(${text(SCRIPT)}, names), names["reply"])[1])(${given})`;
  try {
    // A cell that fails aborts whatever is queued behind it.
    for (let tried = 0; tried < TRIES; tried++) {
      const request = { code: "", silent: true, stop_on_error: false, user_expressions: { reply } };
      const { content } = await kernel.requestExecute(request).done;
      if (content.status === "ok") return read(asRecord(content.user_expressions?.reply));
    }
  } catch {
    // The kernel was restarted or shut down.
  }
  return { error: STOPPED };
}

function read({ status, data, ename, evalue }: Record<string, unknown>): KernelReply {
  if (status === "ok") return asRecord(asRecord(data)["application/json"]);
  if (ename === "KeyboardInterrupt") return { error: "It was interrupted. Your work is kept." };
  const cause = ename ? ` (${ename}: ${evalue})` : "";
  return {
    error: `This notebook's kernel cannot load lessonrun${cause}. Install it there, or choose another kernel.`,
  };
}
