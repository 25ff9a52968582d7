import { choices, sessionId, shownDirectory } from "../state/choices";
import { sendOnce } from "../state/commands";
import { directory } from "../state/navigation";
import { Draft } from "../state/stored";
import type { QueueKind, Todo } from "../wire/types";

export type TodoFields = Pick<
  Todo,
  "title" | "note" | "queue" | "workspace" | "parked" | "notBefore" | "after" | "check" | "permission" | "agentPreset"
>;

export const NO_OPTIONS = { parked: false, notBefore: 0, after: [], check: "", permission: "", agentPreset: "" };

export function hasOptions(fields: TodoFields): boolean {
  const { parked, notBefore, after, check, permission, agentPreset } = fields;
  return Boolean(parked || notBefore || after.length || check || permission || agentPreset);
}

/** Each lane has one draft, which its one-line box and the full form share. */
export function newTodoDraft(queue: QueueKind): Draft<TodoFields> {
  const { sessionDirectory, defaultDirectory } = choices.value;
  const workspace = queue === "global" ? sessionDirectory || defaultDirectory : shownDirectory.value;
  return new Draft<TodoFields>(`new:${queue}`, { title: "", note: "", queue, workspace, ...NO_OPTIONS });
}

/** Show the tab that a new todo went to. The service knows the real path; the user may have typed `~/x`. */
export function showQueueOf(todo: Pick<Todo, "queue" | "workspace"> | undefined) {
  if (todo?.queue === "workspace") directory.value = todo.workspace;
}

export async function createFrom(draft: Draft<TodoFields>) {
  const sent = draft.value;
  const { todo } = await sendOnce("create", { ...sent, sessionId: sessionId.value }, [sent.queue, draft.edited]);
  const { title } = draft.value;
  const { workspace } = draft.edited;
  draft.clear();
  // On a slow link the next title is already being typed.
  if (title !== sent.title) draft.set({ title: title.startsWith(sent.title) ? title.slice(sent.title.length) : title });
  if (workspace && draft.value.queue === "global") draft.set({ workspace });
  showQueueOf(todo);
}

export const pasteDraft = (queue: QueueKind) =>
  new Draft("paste", { text: "", workspace: newTodoDraft(queue).value.workspace });
