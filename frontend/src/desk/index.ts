/** Start the marking desk, and connect its keys and controls. */

import { fill, h, stored } from "../forms/dom";
import { Desk } from "./desk";
import { hasDrafts } from "./drafts";
import { listenToKeys } from "./keys";
import { $, attempt, complain, get, input, isOnClassServer, onPress, Unreachable } from "./page";
import type { Overview } from "./types";

const KEEP_UP_MS = 2000;
const MOST_MARKERS = 8;

function offerShares(desk: Desk): void {
  const select = $<HTMLSelectElement>("share");
  select.append(h("option", { value: "0/1" }, "All of it"));
  for (let parts = 2; parts <= MOST_MARKERS; parts++) {
    for (let part = 0; part < parts; part++) {
      select.append(h("option", { value: `${part}/${parts}` }, `Part ${part + 1} of ${parts}`));
    }
  }
  select.onchange = () => {
    const [part = 0, parts = 1] = select.value.split("/").map(Number);
    desk.share = [part, parts];
    stored(() => sessionStorage.setItem("lessonrun-share", select.value));
    select.blur();
    attempt(() => desk.open(desk.queue.id));
  };
  select.value = stored(() => sessionStorage.getItem("lessonrun-share")) ?? "0/1";
  if (select.value !== "0/1") select.dispatchEvent(new Event("change"));
}

async function keepUp(desk: Desk): Promise<void> {
  try {
    await desk.keepUp();
    if ($("trouble").textContent === new Unreachable().message) fill($("trouble"));
  } catch (error) {
    complain(error);
  }
  setTimeout(() => keepUp(desk), KEEP_UP_MS);
}

async function start(): Promise<void> {
  const overview = await get<Overview>("overview");
  input("marker").defaultValue = overview.who;
  input("marker").readOnly = isOnClassServer;
  input("marker").value = stored(() => sessionStorage.getItem("lessonrun-marker")) ?? overview.who;
  $("back").hidden = !isOnClassServer;
  const desk = await Desk.start(overview, decodeURIComponent(location.hash.slice(1)));
  const commands = {
    a: () => desk.marking.save(),
    Enter: () => desk.marking.save(),
    f: () => desk.marking.save(desk.queue.question.maxPoints),
    z: () => desk.marking.save(0),
    u: () => desk.shown?.card.override && desk.marking.save(null),
    y: () => desk.teaching.consent(true),
    x: () => desk.teaching.consent(false),
    j: () => desk.step(1),
    k: () => desk.step(-1),
    "]": () => desk.stepQuestion(1),
    "[": () => desk.stepQuestion(-1),
    n: () => $("hide-names").click(),
    c: () => $("comment").focus(),
    "/": () => $("find").focus(),
  };
  listenToKeys(desk, commands);
  const buttons = { save: "a", full: "f", zero: "z", withdraw: "u" } as const;
  for (const [id, key] of Object.entries(buttons)) onPress($(id), commands[key]);
  $("next").onclick = () => attempt(commands.j);
  $("previous").onclick = () => attempt(commands.k);
  onPress($("discard"), () => desk.shown?.form.discard());
  $("mark").oninput = () => {
    fill($("trouble"));
    desk.shown?.form.read();
  };
  $("find").oninput = () => desk.learner.search(desk.queue.all, desk.queue.id);
  $("marker").oninput = () =>
    stored(() => sessionStorage.setItem("lessonrun-marker", input("marker").value));
  $("notebook").ontoggle = () => attempt(() => desk.showNotebook());
  $("hide-names").onchange = () => {
    desk.draw();
    desk.teaching.draw();
    attempt(() => desk.learner.show());
  };
  window.onbeforeunload = (event) => {
    if (hasDrafts()) event.preventDefault();
  };
  offerShares(desk);
  keepUp(desk);
}

attempt(start);
