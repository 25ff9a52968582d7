// What buttons and keys do to a todo.
import { confirm } from "../ui/Confirm";
import { toast } from "../ui/Toast";
import type { Action, Input, Todo } from "../wire/types";
import { explain, t } from "../words";
import { send } from "./commands";
import { confirmRemoval } from "./dependents";
import { feedbackDraft, hasFeedback, sendFeedback } from "./feedback";
import { live, needsYou } from "./live";
import { cursorId, openTodo, openTodoId, pointAt, sendingBackId } from "./navigation";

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

/** Call before a verdict on `todo`, while it still has its place in the list. Call the result after it, to move on. */
function planNextReview(todo: Todo, moveCursor: boolean): () => void {
  const reviews = () => needsYou.value.filter(({ status }) => status === "review");
  const place = Math.max(
    0,
    reviews().findIndex(({ id }) => id === todo.id),
  );
  return () => {
    const others = reviews().filter(({ id }) => id !== todo.id);
    const next = others[place] ?? others[0];
    if (openTodoId.value === todo.id) openTodo(next?.id ?? "");
    else if (moveCursor && next) pointAt(next);
    else if (cursorId.value === todo.id) cursorId.value = "";
  };
}

export async function accept(todo: Todo, moveCursor = false) {
  const draft = feedbackDraft(todo.id);
  if (hasFeedback(draft.value) && !(await confirm(t().confirmDiscard, t().accept))) return;
  const moveOn = planNextReview(todo, moveCursor);
  if (!(await act("accept", { id: todo.id }))) return;
  draft.clear();
  toast(t().acceptedTitle(todo.title));
  moveOn();
}

/** Throws if refused: the form shows why. */
export async function sendBack(todo: Todo, moveCursor = false) {
  const moveOn = planNextReview(todo, moveCursor);
  await sendFeedback(todo.id);
  if (sendingBackId.value === todo.id) sendingBackId.value = "";
  toast(t().sentBackTitle(todo.title));
  moveOn();
}

export async function remove(todo: Todo) {
  if (!(await confirmRemoval([todo], t().confirmDelete(todo.title)))) return;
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
