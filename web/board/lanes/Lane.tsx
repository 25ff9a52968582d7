import type { ComponentChildren } from "preact";
import { CardList, type Group } from "../cards/CardList";
import { Composer } from "../forms/Composer";
import { act, clearAccepted } from "../state/actions";
import { GLOBAL, STATUSES } from "../state/board";
import { live } from "../state/live";
import { showForm } from "../state/navigation";
import { useAccepted } from "../state/useAccepted";
import { Button, IconButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import type { Queue, Todo } from "../wire/types";
import { t } from "../words";
import { holdText } from "../words/holds";

function QueueControls({ queueKey, queue }: { queueKey: string; queue: Queue | undefined }) {
  const waiting = queue?.paused ? t().pausedBecause[queue.pauseReason] : queue?.hold && holdText(queue.hold, queue);
  return (
    <>
      {waiting && <p class="queue-hold">{waiting}</p>}
      <div class="lane-tools">
        <IconButton
          icon={queue?.paused ? "play" : "pause"}
          label={queue?.paused ? t().resumeQueue : t().pauseQueue}
          onPress={() => act(queue?.paused ? "resume" : "pause", { queueKey })}
        />
        <IconButton
          icon="options"
          label={t().queueSettings}
          onPress={() => showForm({ kind: "queue-settings", queueKey })}
        />
      </div>
    </>
  );
}

function Cards({ queueKey, todos, accepted }: { queueKey: string; todos: readonly Todo[]; accepted: number }) {
  const older = useAccepted({ queueKey }, 0);
  const groups = STATUSES.map((status): Group => {
    const group = { name: status, label: t().status[status], todos: todos.filter((todo) => todo.status === status) };
    const parked = status === "pending" ? group.todos.filter((todo) => todo.parked).length : 0;
    if (parked > 1) {
      const release = () => act("release", { queueKey });
      return {
        ...group,
        control: (
          <Button look="quiet" onPress={release}>
            {t().releaseParked(parked)}
          </Button>
        ),
      };
    }
    if (status !== "accepted") return group;
    return {
      ...group,
      todos: older.joinedTo(group.todos),
      older: { total: accepted, show: older.more },
      control: (
        <Button look="quiet" onPress={() => clearAccepted(accepted, queueKey)}>
          {t().clear}
        </Button>
      ),
    };
  });
  return <CardList groups={groups} lane={queueKey === GLOBAL ? 0 : 1} />;
}

interface Props {
  queueKey: string;
  label: string;
  /** What names the queue, at the left of its head. */
  title: ComponentChildren;
}

export function Lane({ queueKey, label, title }: Props) {
  const kind = queueKey === GLOBAL ? "global" : "workspace";
  const queue = live.value?.queues.get(queueKey);
  const todos = live.value?.todosIn.get(queueKey);
  return (
    <section class={`lane lane-${kind}`} aria-label={label}>
      <div class="lane-head">
        {title}
        <QueueControls queueKey={queueKey} queue={queue} />
      </div>
      <Composer queueKey={queueKey} />
      <div class="lane-body" key={queueKey}>
        {todos ? (
          <Cards queueKey={queueKey} todos={todos} accepted={queue?.counts.accepted ?? 0} />
        ) : (
          <Empty title={t().noTodos} hint={kind === "global" ? t().globalEmpty : t().workspaceEmpty} />
        )}
      </div>
    </section>
  );
}
