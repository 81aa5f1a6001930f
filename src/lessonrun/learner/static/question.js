const DRAFT_DELAY_MS = 400;
const TONES = { success: ["✓", "Good"], warning: ["!", "To improve"], error: ["✗", "Problem"] };

/** The control for a whole answer. */
function answerControl(view, labelledBy) {
  if (view.kind === "roleplay") return chatControl(view);
  const main = control(view, labelledBy);
  if (!view.field) return main;
  const ticks = view.ticks?.length ? selfCheck(view) : null;
  const element = h("div", { class: "lr-parts" }, main.element, ticks?.element);
  return keyed({ [view.field]: main, ...(ticks && { selfCheck: ticks }) }, element);
}

function feedback(view, state) {
  const result = state.result;
  if (!result) return [];
  if (state.codeHasChanged) {
    const advice = state.attemptsLeft === 0 ? "No attempts are left, so the code that you submitted counts." : "Run the cell, and submit again.";
    const said = `Your code has changed since it was ${view.deferred ? "submitted" : "checked"}. ${advice}`;
    return h("div", { class: "lr-line" }, statusChip("changed"), h("span", {}, said));
  }
  const isJudged = ["correct", "partial", "wrong"].includes(result.status);
  const quotes = new Map((result.criteria ?? []).map((one) => [one.title, one]));
  const remarks = result.aiFeedback.map((remark) => {
    const [symbol, words] = TONES[remark.type];
    const quote = view.kind === "written" && quotes.get(remark.title)?.evidence;
    return h(
      "li",
      { class: `lr-${remark.type}` },
      h("span", { class: "lr-icon", role: "img", "aria-label": words }, symbol),
      h("div", {}, remark.title !== "Correct" && h("b", {}, remark.title), " ", h("span", { class: "lr-remark" }, remark.text), quote && h("q", {}, quote)),
    );
  });
  const notes = [
    isJudged && `${rounded(result.points)} of ${plural(result.maxPoints, "point")}`,
    isJudged && result.needsReview && "Provisional: marking may change this",
    !state.resultIsForAnswer && view.kind !== "code" && "For your last submitted answer",
  ];
  const verdict = h("div", { class: "lr-line" }, statusChip(result.status), h("span", { class: "lr-muted" }, notes.filter(Boolean).join(" · ")));
  return [verdict, h("ul", { class: `lr-remarks lr-of-${view.kind}` }, remarks)];
}

function renderQuestion(model, root) {
  const view = model.get("view");
  const isChat = view.kind === "roleplay";
  const me = uniqueId();
  const kept = backup(view.storageKey);
  const prompt = authored("div", view.promptHtml, { id: uniqueId(), class: "lr-prose lr-prompt" });
  const editor = answerControl(view, prompt.id);
  const [trouble, locked, hints, verdict, saved, footer] = [
    { class: "lr-notice lr-error", role: "alert" },
    { class: "lr-notice" },
    { class: "lr-hints", "aria-live": "polite" },
    { class: "lr-feedback", role: "status" },
    { class: "lr-muted lr-small lr-saved" },
    { class: "lr-muted lr-small" },
  ].map((attributes) => h("div", attributes));
  const link = connect(model, (text) => fill(trouble, text));
  const cells = watchCells(model, view.cell, () => link.gone || model.send({ action: "edited", sources: cells.sources() }));

  let unsaved = false;
  let busy = false;
  let timer;
  let shown = {};

  /** Send the answer. It stays in the browser's own storage until the kernel has it on disk. */
  async function send(action, details = {}) {
    clearTimeout(timer);
    const answer = editor.get();
    const reply = await link.request(action, { answer, editor: me, sources: cells.sources(), ...details });
    if (reply.error) fill(saved, unsaved && "Not saved");
    else if (same(answer, editor.get())) {
      unsaved = false;
      kept.clear();
      fill(saved, "Saved");
    }
    return reply;
  }

  function edited() {
    unsaved = true;
    kept.write(editor.get());
    fill(saved, "Saving…");
    clearTimeout(timer);
    if (!(isChat && busy)) timer = setTimeout(() => send("draft"), DRAFT_DELAY_MS);
  }

  async function act(action, details) {
    if (busy) return;
    busy = true;
    update();
    if (isChat) editor.box.readOnly = true;
    const reply = await send(action, details);
    busy = false;
    if (isChat) {
      editor.box.readOnly = false;
      if (!reply.error) editor.set(model.get("state").answer);
      if (editor.isOver()) submit.focus();
    }
    update();
  }

  function onSubmit() {
    if (submit.ariaDisabled === "true") return;
    if (!isChat) act("submit");
    else if (editor.isOver()) act("draft", { answer: {} }).then(() => editor.box.focus());
    else if (editor.box.value.trim()) act("say", { text: editor.box.value });
  }

  const submit = button("Submit", onSubmit, { class: "lr-primary" });
  const hint = button("Hint", () => link.request("hint"));
  const leave = button("Walk away", () => act("submit", { answer: { ...editor.get(), endedReason: "walk-away" } }));
  const left = h("span", { class: "lr-muted" });

  /** Redraw a part only when its data changed, or a screen reader would announce it again. */
  function redraw(name, element, data, draw) {
    if (!same(shown[name], data)) fill(element, draw());
    shown[name] = data;
  }

  function update() {
    const state = model.get("state");
    editor.update?.(state);
    const changedElsewhere = state.editor !== me && !same(state.answer, shown.answer);
    if (changedElsewhere && !unsaved) editor.set(state.answer);
    shown.answer = state.answer;
    redraw("locked", locked, state.locked, () => state.locked && [icon("🔒"), state.locked]);
    redraw("hints", hints, state.hints, () =>
      state.hints.map((html, at) => h("div", { class: "lr-notice" }, h("b", {}, `Hint ${at + 1}`), authored("div", html, { class: "lr-prose" }))),
    );
    redraw("verdict", verdict, [state.result, state.resultIsForAnswer, state.codeHasChanged], () => feedback(view, state));
    submit.textContent = !isChat ? "Submit" : editor.isOver() ? "Start again" : "Send";
    submit.ariaDisabled = String(busy || Boolean(state.locked) || state.attemptsLeft === 0);
    leave.hidden = !isChat || editor.isOver() || !editor.hasBegun();
    hint.hidden = !state.hintsLeft && !state.hints.length;
    hint.ariaDisabled = String(!state.hintsLeft);
    hint.textContent = state.hintsLeft ? `Hint (${state.hintsLeft} left)` : "No more hints";
    fill(left, state.attemptsLeft !== null && `${plural(state.attemptsLeft, "attempt")} left`);
    fill(footer, `Lesson: ${state.summary}.`, state.handInIsStale && h("b", { class: "lr-stale" }, " Your hand-in file is out of date."));
  }

  const card = h(
    "section",
    { class: "lr-card lr-form", "data-question": view.id, "aria-label": `Question: ${view.heading}` },
    h("header", {}, h("b", {}, view.heading), h("span", { class: "lr-muted" }, plural(view.points, "point"), view.deferred && " · marked later")),
    prompt,
    locked,
    h("div", { oninput: edited, onfocusout: () => unsaved && !busy && send("draft") }, editor.element),
    hints,
    h("div", { class: "lr-line" }, submit, leave, hint, left, saved),
    trouble,
    verdict,
    footer,
  );
  keepKeys(card, onSubmit);
  root.append(card);
  update();
  model.on("change:state", update);

  const unconfirmed = kept.read();
  if (unconfirmed) {
    editor.set(isChat ? { ...model.get("state").answer, unsent: unconfirmed.unsent } : unconfirmed);
    edited();
  }
  return () => {
    if (unsaved && !link.gone) send("draft");
    model.off("change:state", update);
    cells.close();
    link.close();
  };
}
