import { computed, effect, signal } from "@preact/signals";
import { get } from "../wire/http";
import type { Choices } from "../wire/types";
import { context } from "./host";
import { connection, dsh } from "./live";
import { directory } from "./navigation";

export const sessionId = computed(() => context.value?.sessionId ?? "");

/** The directories, permissions and presets that the forms offer. */
export const choices = signal<Choices>({
  sessionDirectory: "",
  defaultDirectory: "",
  directories: [],
  permissions: [],
  agentPresets: [],
});

/** Where a new todo goes unless the user picks another place. */
export const shownDirectory = computed(() => directory.value || choices.value.defaultDirectory);

export async function refreshChoices() {
  const session = sessionId.peek();
  // On failure the old choices stay, and a path can still be typed.
  const reply = await get("/v1/choices", { session }).catch(() => null);
  if (!reply || session !== sessionId.peek()) return;
  choices.value = reply.choices;
  // DSH names the session's directory as it was typed; queues go by the real path.
  if (reply.choices.sessionDirectory && directory.value === context.value?.cwd)
    directory.value = reply.choices.sessionDirectory;
}

export function followChoices() {
  const occasion = computed(() => connection.value === "online" && `${dsh.value?.connected} ${sessionId.value}`);
  effect(() => {
    if (occasion.value) void refreshChoices();
  });
}
