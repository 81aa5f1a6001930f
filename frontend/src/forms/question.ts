/** A question's form. JupyterLab's extension and the widgets both draw it. */

import { type Chat, type ChatView, chatControl } from "./chat";
import { answerControl } from "./controls";
import {
  authored,
  button,
  type Child,
  fill,
  h,
  keepKeys,
  notice,
  plural,
  redrawn,
  rich,
  uniqueId,
} from "./dom";
import { Draft } from "./draft";
import type { Control } from "./inputs";
import { drawMark } from "./mark";
import type { Answer, OnWait, QuestionState, QuestionView, Reply, Request } from "./types";
import { verdict } from "./verdict";

export interface FormHost {
  /** Resolves once the form has been given the state that follows. It never rejects. */
  request(request: Request, onWait: OnWait): Promise<Reply>;
  /** Only a host that has the notebook can go to a cell, or run it. */
  notebook?: { goTo(name: string): void; run(name: string, onWait: OnWait): Promise<Reply> };
}

export class QuestionForm {
  readonly element: HTMLElement;
  private readonly control: Control<Answer>;
  private readonly chat?: Chat;
  private readonly draft: Draft;
  private isBusy = false;

  private readonly trouble = h("div", { class: "lr-notice lr-error", role: "alert" });
  private readonly waiting = h("span", { class: "lr-muted", role: "status" });
  private readonly lock = h("div");
  private readonly hints = h("div", { class: "lr-hints", "aria-live": "polite" });
  private readonly feedback = h("div", { class: "lr-feedback", role: "status", tabindex: -1 });
  private readonly confirmation = h("div");
  private readonly attempts = h("span", { class: "lr-muted" });
  private readonly stale = h("div", { class: "lr-small lr-stale" });
  private readonly redraw = {
    lock: redrawn(this.lock),
    hints: redrawn(this.hints),
    feedback: redrawn(this.feedback),
  };

  private readonly submit = button("Submit", () => this.onSubmit(), { class: "lr-primary" });
  private readonly hint = button("Hint", () => this.ask({ action: "hint" }));
  private readonly leave = button("Walk away", () =>
    this.confirm(this.leave, "End the conversation without a deal? It counts as an attempt.", () =>
      this.act({ action: "submit", answer: { ...this.control.get(), endedReason: "walk-away" } }),
    ),
  );
  private readonly again = button("Start again", () =>
    this.confirm(
      this.again,
      "Clear this conversation? Its result stands until you finish another.",
      () => this.act({ action: "draft", answer: {} }),
    ),
  );

  constructor(
    private readonly view: QuestionView,
    private state: QuestionState,
    private readonly host: FormHost,
  ) {
    const prompt = authored("div", view.promptHtml, {
      id: uniqueId(),
      class: "lr-prose lr-prompt",
    });
    const saved = h("span", { class: "lr-muted lr-small lr-saved" });
    if (view.kind === "roleplay") this.chat = chatControl(view as ChatView);
    this.control = this.chat ?? (view.cell ? this.codeControl() : answerControl(view, prompt.id));
    this.draft = new Draft(
      this.control,
      view.storageKey,
      (one) => this.ask(one),
      (text) => fill(saved, text),
    );
    const worth = [
      plural(view.points, "point"),
      view.extraCredit && "extra credit",
      view.deferred && "marked later",
      view.preview && "preview",
    ];
    this.element = h(
      "section",
      {
        class: "lr-card lr-form",
        "data-question": view.id,
        "aria-label": `Question: ${view.heading}`,
        tabindex: -1,
      },
      h(
        "header",
        {},
        h("b", {}, rich(view.html, view.heading)),
        h("span", { class: "lr-muted" }, worth.filter(Boolean).join(" · ")),
      ),
      prompt,
      this.lock,
      h(
        "div",
        { oninput: () => this.draft.edited(), onfocusout: () => this.flush() },
        this.control.element,
      ),
      this.hints,
      h(
        "div",
        { class: "lr-line" },
        this.submit,
        this.leave,
        this.again,
        this.hint,
        this.attempts,
        this.waiting,
        saved,
      ),
      this.confirmation,
      this.trouble,
      this.feedback,
      this.stale,
    );
    keepKeys(this.element);
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    this.control.update?.(state);
    this.draft.begin(state.answer, (kept) =>
      this.chat ? { ...state.answer, unsent: kept.unsent } : kept,
    );
    this.update(state);
  }

  update(state: QuestionState): void {
    const { view, chat } = this;
    // A refusal is outdated once the class server has answered.
    if (this.state.isOffline && !state.isOffline) this.showTrouble(undefined);
    this.state = state;
    this.control.update?.(state);
    this.draft.follow(state.answer);
    this.redraw.lock(state.waitsFor, () => this.drawLock());
    this.redraw.hints(state.hints, () => state.hints.map(drawHint));
    const { result, resultIsForAnswer, codeHasChanged, givenBack, mark, trouble } = state;
    this.redraw.feedback(
      [result, resultIsForAnswer, codeHasChanged, givenBack, mark, trouble],
      () => [
        mark
          ? drawMark(view, mark, Boolean(result && !resultIsForAnswer && !view.cell), (text) =>
              this.ask({ action: "regrade", text }),
            )
          : verdict(view, state),
        trouble && notice("warning", "!", trouble),
      ],
    );
    const isOut = state.attemptsLeft === 0 || Boolean(mark);
    this.submit.textContent = chat ? "Send" : "Submit";
    this.submit.ariaDisabled = String(this.isBusy || isOut || state.waitsFor.length > 0);
    this.submit.hidden = Boolean(chat?.isOver());
    this.leave.hidden = !chat?.hasBegun() || chat.isOver();
    this.again.hidden = !chat?.isOver() || isOut;
    this.hint.hidden = !state.hintsLeft && !state.hints.length;
    this.hint.ariaDisabled = String(!state.hintsLeft);
    this.hint.textContent = state.hintsLeft ? `Hint (${state.hintsLeft} left)` : "No more hints";
    fill(
      this.attempts,
      state.attemptsLeft !== null && !mark && `${plural(state.attemptsLeft, "attempt")} left`,
    );
    fill(this.stale, state.handInIsStale && "Your hand-in file is out of date.");
  }

  showTrouble(text: string | undefined): void {
    if (this.trouble.textContent !== (text ?? "")) fill(this.trouble, text);
  }

  flush(): Promise<void> {
    return this.draft.flush();
  }

  close(): Promise<void> {
    return this.draft.close();
  }

  private codeControl(): Control<Answer> {
    const { notebook } = this.host;
    const cell = String(this.view.cell);
    const said = notebook
      ? [
          "Submit runs ",
          button("your code", () => notebook.goTo(cell), { class: "lr-link" }),
          this.view.deferred ? " and saves it." : " and checks it.",
        ]
      : ["Write and run the cell ", h("code", {}, cell), ", then submit."];
    return { element: h("p", { class: "lr-muted" }, said), get: () => ({}), set() {} };
  }

  private drawLock(): Child {
    const { notebook } = this.host;
    const steps = this.state.waitsFor.map(({ name, text, isCell }, at) =>
      h(
        "div",
        { class: "lr-line" },
        at ? `Then ${text}.` : `To unlock this, ${text}.`,
        notebook && button("Go there", () => notebook.goTo(name)),
        notebook && isCell && button("Run it", () => this.unlock(notebook, name)),
      ),
    );
    return steps.length > 0 && notice("plain lr-lock", "⊘", steps);
  }

  private async unlock(notebook: NonNullable<FormHost["notebook"]>, name: string): Promise<void> {
    await this.told(notebook.run(name, (text) => fill(this.waiting, text)));
    if (document.activeElement === document.body) this.element.focus(); // Its button has gone.
  }

  private onKey(event: KeyboardEvent): void {
    const target = event.target as HTMLElement;
    if (event.key !== "Enter" || event.isComposing || target.closest(".lr-mark")) return;
    const sends = target === this.chat?.box ? !event.shiftKey : target.matches("input");
    if (sends || event.ctrlKey || event.metaKey) {
      event.preventDefault();
      if (!event.repeat) this.onSubmit();
    }
  }

  private onSubmit(): void {
    if (this.submit.ariaDisabled === "true" || this.submit.hidden) return;
    const text = this.chat?.box.value;
    if (text === undefined) void this.act({ action: "submit" });
    else if (text.trim()) void this.act({ action: "say", text });
  }

  private async act(request: Request): Promise<void> {
    const { chat } = this;
    this.isBusy = true;
    this.submit.ariaDisabled = "true";
    if (chat) chat.box.readOnly = true;
    await this.draft.send(request);
    this.isBusy = false;
    this.update(this.state);
    if (chat) {
      chat.box.readOnly = false;
      // At the end, a stray Enter must land on something that does nothing.
      if (
        this.element.contains(document.activeElement) ||
        document.activeElement === document.body
      ) {
        (chat.isOver() ? this.feedback : chat.box).focus();
      }
    }
  }

  private ask(request: Request): Promise<Reply> {
    const onWait = (text: string) => fill(this.waiting, text);
    return this.told(this.host.request({ ...request, question: this.view.id }, onWait));
  }

  private async told(pending: Promise<Reply>): Promise<Reply> {
    const reply = await pending;
    fill(this.waiting);
    this.showTrouble(reply.error);
    return reply;
  }

  /** Ask before doing what a button says. The focus goes to the safe choice. */
  private confirm(from: HTMLButtonElement, question: string, go: () => unknown): void {
    const answer = (then: () => unknown) => () => {
      fill(this.confirmation);
      then();
    };
    const cancel = button(
      "Cancel",
      answer(() => from.focus()),
    );
    const yes = button(`Yes, ${from.textContent?.toLowerCase()}`, answer(go));
    const asked = h(
      "div",
      { class: "lr-line", role: "group", "aria-label": question },
      question,
      yes,
      cancel,
    );
    fill(this.confirmation, notice("warning", "?", asked));
    cancel.focus();
  }
}

function drawHint(html: string, at: number) {
  const text = authored("div", html, { class: "lr-prose" });
  return h("div", { class: "lr-notice" }, h("b", {}, `Hint ${at + 1}`), text);
}
