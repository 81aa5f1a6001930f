/** A widget's requests to its kernel. */

import { uniqueId } from "../forms/dom";
import type { OnWait, Reply } from "../forms/types";

interface Signal<Value> {
  connect(slot: (sender: unknown, value: Value) => void): void;
  disconnect(slot: (sender: unknown, value: Value) => void): void;
}

interface SharedCell {
  cell_type: string;
  source: string;
  getMetadata(key: string): unknown;
}

/** What anywidget gives us. Only JupyterLab's widget manager has a kernel and a context. */
export interface Model {
  get<Value>(name: string): Value;
  on(event: string, listener: (message: never) => void): void;
  off(event: string, listener: (message: never) => void): void;
  send(message: object): void;
  widget_manager?: {
    kernel?: { status: string; statusChanged?: Signal<string> };
    context?: {
      save(): Promise<void>;
      model?: { sharedModel?: { cells: SharedCell[] }; contentChanged?: Signal<void> };
    };
  };
}

export interface WidgetReply extends Reply {
  id?: string;
  file?: string;
  content?: string;
}

const PATIENCE_MS = 2000;
const GONE =
  "The kernel has restarted, so lessonrun is not saving. Choose Run ▸ Run All Cells to go on. " +
  "What you typed is kept.";
const BUSY =
  "Waiting for the kernel, which is busy. Your answer is kept, and will go through after it.";
const SILENT =
  "The kernel is not answering. What you typed is kept in this browser. " +
  "If this lasts, choose Run ▸ Run All Cells.";

export class Link {
  private isGone = false;
  private readonly pending = new Map<string | undefined, (reply: WidgetReply) => void>();

  constructor(
    private readonly model: Model,
    private readonly onGone: (text: string) => void,
  ) {
    model.on("msg:custom", this.onReply);
    model.widget_manager?.kernel?.statusChanged?.connect(this.onStatus);
  }

  async request(message: object, onWait?: OnWait, patience = PATIENCE_MS): Promise<WidgetReply> {
    if (this.isGone) return { error: GONE };
    const id = uniqueId();
    const whyLate = () => (this.model.widget_manager?.kernel?.status === "busy" ? BUSY : SILENT);
    const timer = setTimeout(() => onWait?.(whyLate()), patience);
    const reply = await new Promise<WidgetReply>((resolve) => {
      this.pending.set(id, resolve);
      this.model.send({ ...message, id });
    });
    clearTimeout(timer);
    this.pending.delete(id);
    return reply;
  }

  close(): void {
    this.model.off("msg:custom", this.onReply);
    this.model.widget_manager?.kernel?.statusChanged?.disconnect(this.onStatus);
  }

  private readonly onReply = (reply: WidgetReply) => this.pending.get(reply.id)?.(reply);

  private readonly onStatus = (_: unknown, status: string) => {
    if (this.isGone || !["restarting", "autorestarting", "dead"].includes(status)) return;
    this.isGone = true;
    for (const resolve of this.pending.values()) resolve({ error: GONE });
    this.onGone(GONE);
  };
}
