/** The class page's line to its server. */

import { takeToken } from "./token";

export const token = takeToken();

export class SignedOut extends Error {}

/** POST the body, or else GET. */
export async function call<Reply>(route: string, body?: object): Promise<Reply> {
  const request = body && { method: "POST", body: JSON.stringify(body) };
  let response: Response;
  let reply: Reply & { error?: string };
  try {
    response = await fetch(`v1/${route}`, {
      ...request,
      headers: { Authorization: `Bearer ${token}` },
    });
    reply = await response.json();
  } catch {
    throw new Error("The class server cannot be reached. This page will catch up when it can.");
  }
  if (!response.ok) throw new (response.status === 401 ? SignedOut : Error)(reply.error);
  return reply;
}
