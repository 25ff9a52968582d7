import { Failure, post } from "../wire/http";
import type { Action, Input, Reply } from "../wire/types";
import { stored } from "./stored";

/** Per action, the last request that may or may not have been carried out. */
const unanswered = stored<Record<string, { meaning: string; requestId: string } | undefined>>("unanswered", {});
const inFlight = new Map<string, Promise<unknown>>();

// Not crypto.randomUUID, which plain HTTP does not have.
const newRequestId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * For a command that adds something: however often it is retried, it is carried out once. A retry is known by `typed`,
 * what the user entered, since the defaults that fill the rest of the input may have changed meanwhile.
 */
export async function sendOnce<Name extends Action>(action: Name, input: Input<Name>, typed: unknown) {
  const meaning = JSON.stringify(typed);
  const earlier = unanswered.value[action];
  const requestId = earlier?.meaning === meaning ? earlier.requestId : newRequestId();
  const settle = () => {
    if (unanswered.value[action]?.requestId === requestId)
      unanswered.value = { ...unanswered.value, [action]: undefined };
  };
  unanswered.value = { ...unanswered.value, [action]: { meaning, requestId } };
  try {
    const reply = await post(action, Object.assign({ requestId }, input));
    settle();
    return reply;
  } catch (error) {
    // The service remembers a refusal by its id, so trying again after putting things right needs a new one.
    if (error instanceof Failure && !["unreachable", "offline", "internal"].includes(error.code)) settle();
    throw error;
  }
}

/** An impatient second click joins the first, instead of being refused because the first succeeded. */
export function send<Name extends Action>(action: Name, input: Input<Name>): Promise<Reply<Name>> {
  if (action === "move") return post(action, input); // two steps down are two moves
  const key = action + JSON.stringify(input);
  const request = inFlight.get(key) ?? post(action, input).finally(() => inFlight.delete(key));
  inFlight.set(key, request);
  return request as Promise<Reply<Name>>;
}
