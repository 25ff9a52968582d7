import { listedTodos, neighbour } from "../cards/CardList";
import { startSendBack } from "../cards/controls";
import { closeForm } from "../forms/FormSheet";
import { openNeighbour } from "../review/Panel";
import { accept, act } from "../state/actions";
import { findTodo } from "../state/live";
import { cursorId, openTodo, openTodoId, type Page, pointAt, show, showForm } from "../state/navigation";
import { focusField } from "../ui/caret";
import { Sheet } from "../ui/Dialog";
import { isComposing } from "../ui/keys";
import type { Status, Todo } from "../wire/types";
import { t } from "../words";
import type { Words } from "../words/all";

/** The open todo or else the one under the cursor, but never one that the user cannot see. */
function target(): Todo | undefined {
  return openTodoId.value ? findTodo(openTodoId.value) : listedTodos().find(({ id }) => id === cursorId.value);
}

const onTarget = (status: Status | "any", run: (todo: Todo) => unknown) => () => {
  const todo = target();
  if (todo && (status === "any" || todo.status === status)) run(todo);
};

function step(by: 1 | -1) {
  if (openTodoId.value) return openNeighbour(openTodoId.value, by);
  const todo = neighbour(cursorId.value, by);
  if (todo) pointAt(todo);
}

function go(to: Page, field?: string) {
  openTodo("");
  show(to);
  if (field) focusField(field);
}

function startSearch() {
  openTodo("");
  focusField("search");
}

const move = (direction: "up" | "down") => onTarget("pending", ({ id }) => act("move", { id, direction }));
const edit = ({ id, status }: Todo) => status !== "running" && showForm({ kind: "edit", id });

/** `repeats`: holding the key down goes on doing it. Holding "accept" down must not accept the whole night. */
const SHORTCUTS: { key: string; name: keyof Words["keys"]; run: () => unknown; repeats?: boolean }[] = [
  { key: "j", name: "next", run: () => step(1), repeats: true },
  { key: "k", name: "previous", run: () => step(-1), repeats: true },
  { key: "o", name: "open", run: onTarget("any", ({ id }) => openTodo(id)) },
  { key: "a", name: "accept", run: onTarget("review", (todo) => accept(todo, true)) },
  { key: "s", name: "sendBack", run: onTarget("review", startSendBack) },
  { key: "e", name: "edit", run: onTarget("any", edit) },
  { key: "J", name: "moveDown", run: move("down"), repeats: true },
  { key: "K", name: "moveUp", run: move("up"), repeats: true },
  { key: "n", name: "add", run: () => go("board", "new:workspace:title") },
  { key: "/", name: "search", run: startSearch },
  { key: "i", name: "needs", run: () => go("needs") },
  { key: "b", name: "board", run: () => go("board") },
  { key: "?", name: "help", run: () => showForm({ kind: "shortcuts" }) },
];

export function listenForShortcuts() {
  addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.closest("input, textarea, select");
    const inAnotherDialog = document.querySelector("dialog[open]:not(.panel)");
    if (typing || inAnotherDialog || isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    // By Shift, not by the letter's case: with Caps Lock on, "next" would otherwise reorder the queue.
    const pressed = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
    const shortcut = SHORTCUTS.find(({ key }) => key === pressed);
    if (!shortcut) return;
    event.preventDefault();
    if (shortcut.repeats || !event.repeat) shortcut.run();
  });
}

export function Shortcuts() {
  const keysOf = (key: string) => (/[A-Z]/.test(key) ? ["Shift", key] : [key.toUpperCase()]);
  const lines = [
    ...SHORTCUTS.map(({ key, name }) => ({ name, keys: keysOf(key) })),
    { name: "submit" as const, keys: [navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl", "Enter"] },
  ];
  return (
    <Sheet label={t().shortcuts} onClose={closeForm}>
      <dl class="shortcuts">
        {lines.map(({ name, keys }) => (
          <div key={name}>
            <dt>{t().keys[name]}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Sheet>
  );
}
