/** The set-up cell's line. It may be far off screen, so bad news also goes on top of the notebook. */
function renderStatus(model, root) {
  const line = h("span", { class: "lr-badge", role: "status" }, "✓ lessonrun is saving your work");
  let panel;
  const findPanel = () => {
    panel ??= root.closest(".jp-NotebookPanel");
    return panel;
  };
  const link = connect(model, (text) => {
    line.classList.add("lr-failed");
    fill(line, `✗ ${text}`);
    const notebook = findPanel() ?? document.querySelector(".jp-NotebookPanel:not(.lm-mod-hidden)");
    notebook?.querySelector(".lr-banner")?.remove();
    notebook?.append(h("div", { class: "lr-banner", role: "alert" }, text));
  });
  root.append(line);
  // The element is not in the page until after this returns.
  setTimeout(() => (findPanel() ?? document).querySelector(".lr-banner")?.remove(), 100);
  return () => link.close();
}

const PANELS = { question: renderQuestion, summary: renderSummary, status: renderStatus };

export default { render: ({ model, el }) => PANELS[model.get("role")](model, el) };
