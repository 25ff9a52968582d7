// Puts the focus and the caret back after a reload. Fields are known by name, and appear once the board has loaded.
import { stored } from "../state/stored";

type TextField = HTMLInputElement | HTMLTextAreaElement;

const saved = stored<{ name: string; start: number | null; end: number | null } | null>(
  `caret:${location.pathname}`,
  null,
  "sessionStorage",
);
let owed = saved.peek();

const isTextField = (element: unknown): element is TextField =>
  element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;

addEventListener("pagehide", () => {
  const field = document.activeElement;
  saved.value = isTextField(field) ? { name: field.name, start: field.selectionStart, end: field.selectionEnd } : owed;
});

for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, () => (owed = null), { capture: true, once: true });
}

// A field that loads late must not take the focus from one that is already in use.
addEventListener("focusin", ({ target }) => {
  if (isTextField(target)) owed = null;
});

export function restoreCaret(field: TextField) {
  if (owed?.name !== field.name) return;
  const { start, end } = owed;
  // After the render, because a field in a dialog can take the focus only once the dialog is open.
  queueMicrotask(() => {
    field.focus();
    if (start !== null) field.setSelectionRange(start, end);
  });
}

/** Focus a field once the pending render has created it. The last of that name is the one in the topmost dialog. */
export function focusField(name: string) {
  queueMicrotask(() => [...document.getElementsByName(name)].at(-1)?.focus());
}
