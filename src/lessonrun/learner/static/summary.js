const SAVE_MS = 1200;
const REHEARSAL_MS = 90000;
const RECHECK_MS = 3000;

/** Ask JupyterLab to save, as Ctrl+S would. The kernel refuses to hand in code that is unsaved. */
function saveNotebook(element) {
  const onMac = /Mac/.test(navigator.platform);
  const keys = { key: "s", code: "KeyS", keyCode: 83, ctrlKey: !onMac, metaKey: onMac };
  element.dispatchEvent(new KeyboardEvent("keydown", { ...keys, bubbles: true, cancelable: true }));
  return new Promise((resolve) => setTimeout(resolve, SAVE_MS));
}

/** What the hand-in's rehearsal found. The file is good to hand in all the same. */
function warnings(found) {
  const advice = "Mend these and make the file again, or hand it in as it is.";
  const list = h("ul", {}, found.map((text) => h("li", {}, text)));
  return found.length > 0 && h("div", { class: "lr-notice lr-warning lr-rehearsal" }, icon("!"), h("div", {}, h("b", {}, "Before you hand in"), list, advice));
}

function renderSummary(model, root) {
  const rows = h("div");
  const standing = h("div", { role: "status" });
  const trouble = h("div", { class: "lr-notice lr-error", role: "alert" });
  const working = h("span", { class: "lr-muted", role: "status" });
  const download = h("a", { hidden: true }, "Download it");
  const link = connect(model, (text) => text && fill(trouble, text));
  let shown;

  async function handIn() {
    make.ariaDisabled = "true";
    fill(trouble);
    await saveNotebook(make);
    fill(working, "Making the file, and trying any code from the top…");
    const reply = await link.request("hand-in", {}, REHEARSAL_MS);
    fill(working);
    make.ariaDisabled = "false";
    if (reply.error) return;
    fill(trouble);
    URL.revokeObjectURL(download.href);
    download.href = URL.createObjectURL(new Blob([reply.content], { type: "application/x-ipynb+json" }));
    download.download = reply.file;
    download.hidden = false;
  }
  const make = button("Make my hand-in file", handIn, { class: "lr-primary" });

  function update() {
    const state = model.get("state");
    if (same(state, shown)) return;
    shown = state;
    const lines = state.rows.map((row) => [
      row.title,
      [statusChip(row.status), row.unsubmitted && h("b", { class: "lr-stale" }, " has changes that are not submitted")],
      `${row.points == null ? "–" : rounded(row.points)} / ${row.maxPoints}`,
    ]);
    fill(rows, table(["Question", "Status", "Points"], lines), h("p", {}, `${state.summary}.`));
    const made = state.handIn;
    const when = made && new Date(made.at).toLocaleString();
    const notice = !made
      ? ["", "○", "Nothing has been handed in. Your answers are not in this notebook until you make the file."]
      : made.current
        ? ["lr-success", "✓", ["Up to date. Hand in ", h("code", {}, made.file), `, made ${when}.`]]
        : ["lr-warning", "!", ["Out of date. ", h("code", {}, made.file), ` lacks what you did after ${when}. Make it again.`]];
    fill(standing, h("div", { class: `lr-notice ${notice[0]}` }, icon(notice[1]), h("span", {}, notice[2])), made?.current && warnings(made.warnings));
    if (!made?.current) download.hidden = true;
  }

  const card = h(
    "section",
    { class: "lr-card lr-form lr-summary", "aria-label": "Progress and hand-in" },
    h("header", {}, h("b", {}, "Progress and hand-in")),
    rows,
    standing,
    h("div", { class: "lr-line" }, make, download, working),
    trouble,
  );
  keepKeys(card);
  root.append(card);
  update();
  model.on("change:state", update);

  // Saving the notebook tells the kernel nothing, so ask it, but only while this is on screen.
  let recheck;
  const watcher = new IntersectionObserver(([seen]) => {
    clearInterval(recheck);
    const ask = () => shown.handIn && !link.gone && model.send({ action: "refresh" });
    if (seen.isIntersecting) recheck = setInterval(ask, RECHECK_MS);
  });
  watcher.observe(card);
  return () => {
    clearInterval(recheck);
    watcher.disconnect();
    model.off("change:state", update);
    link.close();
  };
}
