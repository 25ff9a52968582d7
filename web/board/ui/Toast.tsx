import { signal } from "@preact/signals";
import { Icon } from "./Icon";

const SHOWN_MS = { done: 2_500, error: 8_000 };

const current = signal<{ text: string; kind: keyof typeof SHOWN_MS } | null>(null);
let timer = 0;

export function toast(text: string, kind: keyof typeof SHOWN_MS = "done") {
  current.value = { text, kind };
  clearTimeout(timer);
  timer = setTimeout(() => (current.value = null), SHOWN_MS[kind]);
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
        </p>
      )}
    </div>
  );
}
