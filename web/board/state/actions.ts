// What buttons and keys do to a todo.
import { confirm } from "../ui/Confirm";
import { toast } from "../ui/Toast";
import type { Action, Input, Todo } from "../wire/types";
import { explain, t } from "../words";
import { send } from "./commands";
import { confirmRemoval } from "./dependents";
import { live } from "./live";
import { openTodo, openTodoId } from "./navigation";

/** Send a command that has no form to show its failure in. */
export async function act<Name extends Action>(action: Name, input: Input<Name>): Promise<boolean> {
  try {
    await send(action, input);
    return true;
  } catch (error) {
    toast(explain(error), "error");
    return false;
  }
}

function fateOfChanges({ hasChanges, canRestore }: Todo): string {
  if (hasChanges) return ` ${t().changesStay}`;
  return canRestore ? ` ${t().changesLost}` : "";
}

export async function remove(todo: Todo) {
  if (!(await confirmRemoval([todo], t().confirmDelete(todo.title) + fateOfChanges(todo)))) return;
  if ((await act("remove", { id: todo.id })) && openTodoId.value === todo.id) openTodo("");
}

export async function stop(todo: Todo) {
  if (await confirm(t().confirmStop(todo.title), t().stop)) await act("stop", { id: todo.id });
}

export async function clearAccepted(count: number, queueKey = "") {
  if (await confirm(t().confirmClear(count, !queueKey), t().clear)) await act("clearAccepted", { queueKey });
}

export function pendingBeside(todo: Todo): Todo[] {
  return (live.value?.todosIn.get(todo.queueKey) ?? []).filter(({ status }) => status === "pending");
}

export async function moveToFront(todo: Todo) {
  const first = pendingBeside(todo)[0];
  if (first && first.id !== todo.id) await act("move", { id: todo.id, before: first.id });
}
