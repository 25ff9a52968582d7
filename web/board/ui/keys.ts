/** The key belongs to an input method. Safari ends the composition first, and only the key code gives it away. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** Up and down move the focus among the elements that match `selector`. */
export const arrowsMoveFocus = (selector: string) => (event: KeyboardEvent) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const items = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>(selector)];
  const place = items.indexOf(event.target as HTMLElement);
  if (!step || place < 0) return;
  event.preventDefault();
  items[place + step]?.focus();
};
