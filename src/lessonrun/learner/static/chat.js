/** A role-play. Unlike other controls it edits the whole answer, of which the kernel writes most. */
function chatControl(view) {
  const name = view.persona.name;
  const log = h("div", { class: "lr-log", role: "log", "aria-label": `Conversation with ${name}`, tabindex: 0 });
  const bar = h("div");
  const mood = h("span", { id: uniqueId() });
  const meter = h("div", { class: "lr-meter", role: "meter", "aria-labelledby": mood.id }, bar);
  const box = h("textarea", { rows: 2, "aria-label": `What you say to ${name}` });
  let answer = {};

  const bubble = (speaker, text) =>
    h("div", { class: speaker === name ? "lr-theirs" : "lr-mine" }, h("b", {}, speaker), h("div", {}, text));
  const turns = () => asList(answer[view.field]).filter((turn) => turn?.speaker);
  const isOver = () => Boolean(answer.endedReason) && answer.endedReason !== "connection";

  function set(value) {
    answer = value ?? {};
    const said = [{ speaker: name, text: view.opening }, ...turns()];
    // Only new turns are added, so that a screen reader does not read the whole log again.
    if (log.children.length > said.length) fill(log);
    log.append(...said.slice(log.children.length).map((turn) => bubble(turn.speaker, turn.text)));
    log.scrollTop = log.scrollHeight;
    const sentiment = turns().at(-1)?.sentiment ?? view.start;
    const left = view.turns - turns().filter((turn) => turn.speaker !== name).length;
    mood.textContent = `Sentiment ${sentiment} of 100` + (isOver() ? "" : ` · ${plural(left, "turn")} left`);
    meter.ariaValueNow = sentiment;
    bar.style.width = `${sentiment}%`;
    box.value = answer.unsent ?? "";
    box.hidden = isOver();
  }

  return {
    element: h(
      "div",
      { class: "lr-parts" },
      h("div", { class: "lr-muted" }, h("b", {}, name), view.persona.description && `: ${view.persona.description}`),
      log,
      h("div", { class: "lr-total" }, meter, mood),
      box,
    ),
    box,
    isOver,
    hasBegun: () => turns().length > 0,
    get: () => (isOver() ? answer : { ...answer, unsent: box.value }),
    set,
  };
}
