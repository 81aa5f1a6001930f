/** The class server's page: a learner's way in, or the staff's view of the room. */

import { fill, h, stored } from "../forms/dom";
import { learnerPage } from "./learner";
import { call, SignedOut, token } from "./server";
import { StaffPage } from "./staff";
import type { Welcome } from "./types";

const TRIED = "lessonrun-tried-signing-in";
const page = document.querySelector("main") as HTMLElement;

/** On a hub, go through its sign-in; but not again at once, if that did not help. */
function signIn(): boolean {
  const last = Number(stored(() => sessionStorage.getItem(TRIED)));
  if (!("hub" in page.dataset) || Date.now() - last < 5000) return false;
  stored(() => sessionStorage.setItem(TRIED, String(Date.now())));
  location.replace("sign-in");
  return true;
}

async function start(): Promise<void> {
  try {
    const welcome = await call<Welcome>("me");
    document.title = welcome.title;
    fill(page, welcome.isStaff ? new StaffPage(welcome).element : learnerPage(welcome));
  } catch (error) {
    if (error instanceof SignedOut && signIn()) return;
    const said = token
      ? (error as Error).message
      : "Open the link that your instructor sent you, all of it.";
    fill(page, h("h1", {}, "The class server"), h("p", { class: "error", role: "alert" }, said));
  }
}

addEventListener("hashchange", () => location.reload()); // Another link was pasted into this tab.
void start();
