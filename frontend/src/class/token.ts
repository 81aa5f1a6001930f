/** Keep the secret of a link to the class server: in this tab, and out of the address bar. */

import { stored } from "../forms/dom";

const KEY = "lessonrun-class-token";

export const keptToken = () => stored(() => sessionStorage.getItem(KEY));

/** Take the secret from the address, where a projector or a bookmark would show it. */
export function takeToken(): string {
  const given = location.hash.slice(1);
  if (given) {
    stored(() => sessionStorage.setItem(KEY, given));
    history.replaceState(null, "", location.pathname);
  }
  return given || (keptToken() ?? "");
}
