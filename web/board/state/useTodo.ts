import { useRef } from "preact/hooks";
import { Failure, get } from "../wire/http";
import type { Todo } from "../wire/types";
import { findTodo } from "./live";
import { useLoaded } from "./useLoaded";

/** A todo from the websocket or, if it was accepted too long ago for that, from the service. */
export function useTodo(id: string): { todo?: Todo; error?: unknown } {
  const followed = findTodo(id);
  const fetched = useLoaded(async () => followed ?? (await get("/v1/todos/{id}", { id })).todo, [id, !followed]);
  const lastSeen = useRef(followed);
  if (followed) lastSeen.current = followed;
  const deleted = !followed && fetched.error instanceof Failure && fetched.error.code === "unknown-id";
  return deleted ? { error: fetched.error } : { todo: lastSeen.current ?? fetched.value, error: fetched.error };
}
