import { signal } from "@preact/signals";
import { Button } from "./Button";
import { Icon } from "./Icon";

const SHOWN_MS = { done: 2_500, error: 8_000 };
/** Long enough to read the toast, change one's mind and reach its button. */
const SHOWN_WITH_ACTION_MS = 12_000;

interface Action {
  label: string;
  run: () => unknown;
}

const current = signal<{ text: string; kind: keyof typeof SHOWN_MS; action?: Action } | null>(null);
let timer = 0;

export function toast(text: string, kind: keyof typeof SHOWN_MS = "done", action?: Action) {
  current.value = { text, kind, action };
  clearTimeout(timer);
  timer = setTimeout(() => (current.value = null), action ? SHOWN_WITH_ACTION_MS : SHOWN_MS[kind]);
}

/** Does what the toast's button offers, if it has one. */
export function runToastAction() {
  const action = current.value?.action;
  if (!action) return;
  current.value = null;
  action.run();
}

/** A modal dialog covers everything outside it, so the page and the todo's panel each have one of these. */
export function Toast() {
  const shown = current.value;
  return (
    <div class="toast-area" role="status">
      {shown && (
        <p class={`toast ${shown.kind}`}>
          <Icon name={shown.kind === "done" ? "check" : "alert"} />
          <span>{shown.text}</span>
          {shown.action && <Button onPress={runToastAction}>{shown.action.label}</Button>}
        </p>
      )}
    </div>
  );
}
