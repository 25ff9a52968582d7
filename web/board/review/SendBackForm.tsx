import type { ComponentChildren } from "preact";
import { planNextReview } from "../state/actions";
import { send } from "../state/commands";
import { feedbackDraft, feedbackMessage, hasFeedback, writtenComments } from "../state/feedback";
import { live } from "../state/live";
import { useLoaded } from "../state/useLoaded";
import { Button } from "../ui/Button";
import { Caution } from "../ui/Caution";
import { Actions, Problem, useSubmission } from "../ui/Form";
import { TextArea } from "../ui/fields";
import { isComposing } from "../ui/keys";
import { toast } from "../ui/Toast";
import { get } from "../wire/http";
import type { Todo } from "../wire/types";
import { t } from "../words";

const MOST_NAMED = 3;

/** The agent would go back to files that have moved on without it. */
function Overlaps({ id }: { id: string }) {
  const stats = live.value?.stats;
  const endedRuns = stats && stats.review + stats.failed + stats.accepted;
  const overlaps = useLoaded(() => get("/v1/todos/{id}/overlaps", { id }), [id, endedRuns]).value?.overlaps ?? [];
  if (overlaps.length === 0) return null;
  return (
    <Caution>
      <p>{t().overlaps(overlaps.length)}</p>
      {overlaps.slice(0, MOST_NAMED).map(({ todoId, title, paths }) => (
        <p key={todoId} class="overlap">
          {title} · <code>{paths.slice(0, 20).join(", ")}</code>
        </p>
      ))}
      {overlaps.length > MOST_NAMED && <p class="overlap">{t().andMore(overlaps.length - MOST_NAMED)}</p>}
    </Caution>
  );
}

interface Props {
  todo: Todo;
  /** After sending, and on Escape in the box. */
  onDone: () => void;
  /** The buttons beside "Send back". */
  children: ComponentChildren;
}

export function SendBackForm({ todo, onDone, children }: Props) {
  const draft = feedbackDraft(todo.id);
  const { error, onSubmit } = useSubmission();
  const comments = writtenComments(draft.value).length;
  const ready = hasFeedback(draft.value);

  async function submit() {
    if (!hasFeedback(draft.value)) return;
    const moveOn = planNextReview(todo);
    await send("sendBack", { id: todo.id, suggestion: feedbackMessage(draft.value) });
    draft.clear();
    toast(t().sentBackTitle(todo.title));
    onDone();
    moveOn();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape" || isComposing(event)) return;
    event.preventDefault();
    onDone();
  }

  return (
    <form class="send-back" onSubmit={onSubmit(submit)} onKeyDown={onKeyDown}>
      <Overlaps id={todo.id} />
      <TextArea {...draft.bind("note")} aria-label={t().feedback} placeholder={t().feedbackHint} />
      <Problem error={error} />
      <Actions>
        {comments > 0 && <span class="hint">{t().withComments(comments)}</span>}
        {children}
        <Button look={ready ? "primary" : "plain"} disabled={!ready}>
          {t().sendBack}
        </Button>
      </Actions>
    </form>
  );
}
