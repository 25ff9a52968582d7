import type { ComponentChildren } from "preact";
import { feedbackDraft, hasFeedback, writtenComments } from "../state/feedback";
import { live } from "../state/live";
import { useLoaded } from "../state/useLoaded";
import { Button } from "../ui/Button";
import { Caution } from "../ui/Caution";
import { Actions, Problem, useSubmission } from "../ui/Form";
import { TextArea } from "../ui/fields";
import { isComposing } from "../ui/keys";
import { get } from "../wire/http";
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
  id: string;
  send: (byKeyboard: boolean) => Promise<unknown>;
  /** On Escape in the box. */
  onLeave: () => void;
  /** The buttons on either side of "Send back". */
  before?: ComponentChildren;
  after?: ComponentChildren;
}

export function SendBackForm({ id, send, onLeave, before, after }: Props) {
  const draft = feedbackDraft(id);
  const { error, onSubmit } = useSubmission();
  const comments = writtenComments(draft.value).length;
  const ready = hasFeedback(draft.value);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape" || isComposing(event)) return;
    event.preventDefault();
    onLeave();
  }

  return (
    <form class="send-back" onSubmit={onSubmit(async (event) => ready && send(!event.submitter))} onKeyDown={onKeyDown}>
      <Overlaps id={id} />
      <TextArea {...draft.bind("note")} aria-label={t().feedback} placeholder={t().feedbackHint} />
      <Problem error={error} />
      <Actions>
        {comments > 0 && <span class="hint">{t().withComments(comments)}</span>}
        {before}
        <Button look={ready ? "primary" : "plain"} disabled={!ready}>
          {t().sendBack}
        </Button>
        {after}
      </Actions>
    </form>
  );
}
