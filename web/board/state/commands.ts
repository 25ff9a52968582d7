import { Failure, post } from "../wire/http";
import type { Action, Input, Reply } from "../wire/types";
import { stored } from "./stored";

/** Doing one of these twice is not the same as doing it once. The other actions name the state they want. */
const ADDING: readonly Action[] = ["create", "createMany", "sendBack"];

/** Per action, the last request that may or may not have been carried out. Repeating it reuses its id. */
const unanswered = stored<Record<string, { body: string; requestId: string } | undefined>>("unanswered", {});
const inFlight = new Map<string, Promise<unknown>>();

// Not crypto.randomUUID, which plain HTTP does not have.
const newRequestId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

async function postOnce<Name extends Action>(action: Name, input: Input<Name>): Promise<Reply<Name>> {
  const body = JSON.stringify(input);
  const earlier = unanswered.value[action];
  const requestId = earlier?.body === body ? earlier.requestId : newRequestId();
  const settle = () => {
    if (unanswered.value[action]?.requestId === requestId)
      unanswered.value = { ...unanswered.value, [action]: undefined };
  };
  unanswered.value = { ...unanswered.value, [action]: { body, requestId } };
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

/** Carry out a command once, however often it is clicked or retried. */
export function send<Name extends Action>(action: Name, input: Input<Name>): Promise<Reply<Name>> {
  const key = action + JSON.stringify(input);
  if (!inFlight.has(key)) {
    const request = ADDING.includes(action) ? postOnce(action, input) : post(action, input);
    inFlight.set(
      key,
      request.finally(() => inFlight.delete(key)),
    );
  }
  return inFlight.get(key) as Promise<Reply<Name>>;
}
