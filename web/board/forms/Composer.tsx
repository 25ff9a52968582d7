import { directory, showForm } from "../state/navigation";
import { Button, IconButton } from "../ui/Button";
import { Problem, useSubmission } from "../ui/Form";
import { TextInput } from "../ui/fields";
import { Icon } from "../ui/Icon";
import type { QueueKind } from "../wire/types";
import { t } from "../words";
import { lastSegments } from "../words/format";
import { DirectoryButton } from "./DirectoryButton";
import { createFrom, hasOptions, newTodoDraft, pasteDraft } from "./todoDraft";

/** The plain case: a title and Enter. */
export function Composer({ queue }: { queue: QueueKind }) {
  const draft = newTodoDraft(queue);
  const { error, onSubmit } = useSubmission();
  const fields = draft.value;
  const typed = fields.title.trim() !== "";
  // Enter sends all of the draft, so say when the full form has left something in it.
  const hasMore = hasOptions(fields) || fields.note !== "" || fields.queue !== queue;

  function onType(title: string) {
    draft.set({ title });
    // An empty board shows the first queue that appears, which must not take over a half-typed todo.
    if (queue === "workspace") directory.value ||= fields.workspace;
  }

  function onPaste(event: ClipboardEvent) {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!text.trim().includes("\n")) return;
    event.preventDefault();
    pasteDraft(queue).set({ text });
    showForm({ kind: "paste", queue });
  }

  return (
    <form class="composer" onSubmit={onSubmit(async () => draft.value.title.trim() && createFrom(draft))}>
      <div class="composer-box">
        <Icon name="add" />
        <TextInput
          {...draft.bind("title")}
          onChange={onType}
          aria-label={t().addTo[queue]}
          placeholder={
            queue === "workspace" && fields.workspace ? t().addIn(lastSegments(fields.workspace)) : t().addTodo
          }
          enterkeyhint="done"
          onPaste={onPaste}
        />
        {(queue === "global" || draft.edited.workspace) && (
          <DirectoryButton
            look="button quiet chip"
            label={t().directory}
            onPick={(workspace) => draft.set({ workspace })}
          >
            <Icon name="folder" />
            <span class="tab-name">{lastSegments(fields.workspace)}</span>
          </DirectoryButton>
        )}
        {!typed && <IconButton icon="list" label={t().pasteList} onPress={() => showForm({ kind: "paste", queue })} />}
        <span class={hasMore ? "marked" : ""}>
          <IconButton icon="expand" label={t().moreOptions} onPress={() => showForm({ kind: "new", queue })} />
        </span>
        {typed && <Button look="primary">{t().add}</Button>}
      </div>
      <Problem error={error} />
    </form>
  );
}
