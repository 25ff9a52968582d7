import { useState } from "preact/hooks";
import { get } from "../wire/http";
import type { Todo } from "../wire/types";
import { findTodo, live } from "./live";
import { useLoaded } from "./useLoaded";

const PAGE_SIZE = 500;

type Filter = { queueKey: string } | { q: string };

async function fetchAccepted(filter: Filter, pages: number) {
  const todos: Todo[] = [];
  let total = 0;
  for (let page = 0; page < pages; page++) {
    const reply = await get("/v1/todos", { ...filter, status: "accepted", offset: page * PAGE_SIZE, limit: PAGE_SIZE });
    todos.push(...reply.todos);
    total = reply.total;
  }
  return { todos, total, filter: JSON.stringify(filter) };
}

/** The websocket carries only the latest accepted todos. This fetches the others, a page more at each `more()`. */
export function useAccepted(filter: Filter, firstPages: number) {
  const [pages, setPages] = useState(firstPages);
  const asked = JSON.stringify(filter);
  const count = ("queueKey" in filter ? live.value?.queues.get(filter.queueKey)?.counts : live.value?.stats)?.accepted;
  const { value } = useLoaded(() => fetchAccepted(filter, pages), [asked, pages, pages && count]);
  const current = value?.filter === asked ? value : undefined;
  return {
    total: current?.total ?? 0,
    more: () => setPages(pages + 1),
    /** The latest first. Where the websocket has a todo, its word counts. */
    joinedTo: (latest: readonly Todo[]) =>
      [...latest, ...(current?.todos ?? []).filter(({ id }) => !findTodo(id))].sort(
        (a, b) => b.acceptedAt - a.acceptedAt,
      ),
  };
}
