/** Keep what a learner types: in the browser at once, and in the journal soon after. */

import { asRecord, same, stored } from "./dom";
import type { Control } from "./inputs";
import type { Answer, Reply, Request } from "./types";

const DELAY_MS = 400;
const RETRY_MS = 2000;

export class Draft {
  private isUnsaved = false;
  private underWay = 0;
  private timer?: number;
  private queue: Promise<unknown> = Promise.resolve();
  /** The journal's answer, when the control last agreed with it. */
  private agreed?: Answer;

  constructor(
    private readonly control: Control<Answer>,
    private readonly storageKey: string,
    private readonly request: (request: Request) => Promise<Reply>,
    private readonly show: (status: string) => void,
  ) {}

  /** Show the journal's answer, or else one that this browser was never able to send. */
  begin(answer: Answer, merge: (kept: Answer) => Answer): void {
    this.follow(answer);
    const kept = stored(() => JSON.parse(localStorage.getItem(this.storageKey) ?? "null"));
    if (kept) {
      this.control.set(merge(asRecord(kept)));
      this.edited();
    }
  }

  /** Take an answer that was given elsewhere, unless the learner is in the middle of one here. */
  follow(answer: Answer): void {
    if (this.isUnsaved || this.underWay || same(answer, this.agreed)) return;
    this.agreed = answer;
    this.control.set(answer);
  }

  edited(): void {
    this.isUnsaved = true;
    stored(() => localStorage.setItem(this.storageKey, JSON.stringify(this.control.get())));
    this.show("Saving…");
    this.flushIn(DELAY_MS);
  }

  async flush(): Promise<void> {
    if (this.isUnsaved && !this.underWay) await this.send({ action: "draft" });
    else if (this.isUnsaved) this.flushIn(DELAY_MS);
  }

  /** Send a request with the answer, after any that is under way. */
  async send(request: Request): Promise<Reply> {
    clearTimeout(this.timer);
    const typed = this.control.get();
    const answer = request.answer ?? typed;
    this.underWay++;
    const sent = this.queue.then(() => this.request({ ...request, answer }));
    this.queue = sent;
    const reply = await sent;
    this.underWay--;
    if (reply.error && this.isUnsaved) {
      this.show("Not saved");
      this.flushIn(RETRY_MS);
    } else if (!reply.error && same(typed, this.control.get())) {
      if (this.isUnsaved) this.show("Saved");
      this.isUnsaved = false;
      this.agreed = typed;
      stored(() => localStorage.removeItem(this.storageKey));
    }
    return reply;
  }

  /** Send what is unsaved one last time. If that fails, the next form finds it in the browser. */
  async close(): Promise<void> {
    await this.flush();
    clearTimeout(this.timer);
  }

  private flushIn(delay: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), delay);
  }
}
