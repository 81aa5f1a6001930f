const PATIENCE_MS = 2000;
const GONE =
  "The kernel has restarted, so lessonrun is not saving. Choose Run ▸ Run All Cells to go on. " +
  "What you typed is kept.";

/** Requests to the kernel. `onTrouble` hears why one is late, and null once none is. */
function connect(model, onTrouble) {
  const kernel = model.widget_manager?.kernel;
  const pending = new Map();
  let gone = false;

  const onReply = (reply) => {
    const waiting = pending.get(reply.id);
    if (!waiting) return;
    pending.delete(reply.id);
    clearTimeout(waiting.timer);
    onTrouble(reply.error ?? null);
    waiting.resolve(reply);
  };
  const onStatus = (_, status) => {
    if (gone || !["restarting", "autorestarting", "dead"].includes(status)) return;
    gone = true;
    for (const id of [...pending.keys()]) onReply({ id, error: GONE });
    onTrouble(GONE);
  };
  const whyLate = () =>
    kernel?.status === "busy"
      ? "Waiting for the kernel, which is busy. Your answer is kept, and will go through after it."
      : "The kernel is not answering. What you typed is kept in this browser. " +
        "If this lasts, choose Run ▸ Run All Cells.";

  model.on("msg:custom", onReply);
  kernel?.statusChanged?.connect(onStatus);
  return {
    get gone() {
      return gone;
    },
    /** Resolves to the reply, which has `error` if the request failed. */
    request(action, details = {}, patience = PATIENCE_MS) {
      if (gone) {
        onTrouble(GONE);
        return Promise.resolve({ error: GONE });
      }
      return new Promise((resolve) => {
        const id = uniqueId();
        pending.set(id, { resolve, timer: setTimeout(() => onTrouble(whyLate()), patience) });
        model.send({ action, id, ...details });
      });
    },
    close() {
      model.off("msg:custom", onReply);
      kernel?.statusChanged?.disconnect(onStatus);
    },
  };
}

/** Holds what the kernel has not yet confirmed. A browser may refuse to store anything. */
function backup(key) {
  const attempt = (action) => {
    try {
      return action();
    } catch {
      return null;
    }
  };
  return {
    read: () => attempt(() => JSON.parse(localStorage.getItem(key))),
    write: (answer) => attempt(() => localStorage.setItem(key, JSON.stringify(answer))),
    clear: () => attempt(() => localStorage.removeItem(key)),
  };
}
