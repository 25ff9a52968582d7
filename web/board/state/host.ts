// What passes between this page and DSH's page, when the bridge shows it in a frame.
import { signal } from "@preact/signals";

interface Context {
  sessionId: string | null;
  cwd: string | null;
  theme: "light" | "dark";
  locale: "en" | "zh";
}

type Message =
  | { type: "ready" }
  | { type: "height"; px: number }
  | { type: "count"; count: number }
  | { type: "open-session"; id: string }
  | { type: "open-board"; todoId?: string };

export const embedded = window.parent !== window;
export const context = signal<Context | null>(null);

export function tellHost(message: Message) {
  if (embedded) window.parent.postMessage(message, location.origin);
}

export function followHost() {
  addEventListener("message", (event) => {
    const fromHost = event.source === window.parent && event.origin === location.origin;
    if (fromHost && event.data?.type === "context") context.value = event.data;
  });
  tellHost({ type: "ready" });
}
