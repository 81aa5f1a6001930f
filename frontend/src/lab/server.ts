/** Requests to lessonrun's Jupyter Server extension. */

import { URLExt } from "@jupyterlab/coreutils";
import { ServerConnection } from "@jupyterlab/services";
import type { Progress, QuestionState, QuestionView, Reply } from "../forms/types";

export interface Outline {
  isAuthors: boolean;
  /** The notebook's path on the server's disk. */
  file: string;
  cells: { id: string; name: string | null; mistake: string | null }[];
  views: Record<string, QuestionView>;
}

export interface Overview {
  /** How many entries the journal has. */
  entries: number;
  questions: Record<string, QuestionState>;
  progress: Progress;
}

export interface LessonReply extends Reply {
  /** It comes whenever the request had the notebook. */
  outline?: Outline;
  missingFiles?: string | null;
  overview?: Overview;
  journal?: unknown[];
  savedAt?: number;
  needsKernel?: boolean;
  /** The server has forgotten this tab's notebook. */
  resend?: boolean;
  /** The server does not have the extension. */
  isAbsent?: boolean;
}

const UNREACHABLE =
  "Jupyter's server is not answering, so this has not gone through. What you typed is kept in " +
  "this browser, and will be saved when the server is back.";

/** POST the body, or else GET. A failure is a reply with an `error`. */
export async function callServer<Found extends object>(
  settings: ServerConnection.ISettings,
  route: string,
  body?: object,
): Promise<Partial<Found> & LessonReply> {
  // Or an open tab would keep JupyterHub from ever seeing the learner as idle.
  const query = body && "action" in body && body.action === "look" ? "?no_track_activity=1" : "";
  const url = URLExt.join(settings.baseUrl, "lessonrun", route) + query;
  const failure = (reply: LessonReply) => reply as Partial<Found> & LessonReply;
  try {
    const init = body ? { method: "POST", body: JSON.stringify(body) } : {};
    const response = await ServerConnection.makeRequest(url, init, settings);
    if (response.ok) return await response.json();
    const isSignedOut = [401, 403].includes(response.status);
    return failure({
      error: isSignedOut
        ? "Jupyter has signed you out. Reload the page; what you typed is kept."
        : UNREACHABLE,
      isAbsent: [404, 405].includes(response.status),
    });
  } catch {
    return failure({ error: UNREACHABLE });
  }
}
