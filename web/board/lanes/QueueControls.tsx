import { act } from "../state/actions";
import { live } from "../state/live";
import { showForm } from "../state/navigation";
import { IconButton } from "../ui/Button";
import type { Queue } from "../wire/types";
import { t } from "../words";
import { holdText } from "../words/holds";

/** Why a queue is not starting anything, or "" if nothing holds it. */
export function queueWait(queue: Queue | undefined): string {
  if (queue?.paused) return t().pausedBecause[queue.pauseReason];
  return queue?.hold ? holdText(queue.hold, queue) : "";
}

export function QueueControls({ queueKey }: { queueKey: string }) {
  const paused = live.value?.queues.get(queueKey)?.paused;
  return (
    <>
      <IconButton
        icon={paused ? "play" : "pause"}
        label={paused ? t().resumeQueue : t().pauseQueue}
        onPress={() => act(paused ? "resume" : "pause", { queueKey })}
      />
      <IconButton
        icon="options"
        label={t().queueSettings}
        onPress={() => showForm({ kind: "queue-settings", queueKey })}
      />
    </>
  );
}
