import { sessionId } from "../state/choices";
import { useLoaded } from "../state/useLoaded";
import { useSettled } from "../state/useSettled";
import { Button } from "../ui/Button";
import { Sheet } from "../ui/Dialog";
import { Actions, Problem, useSubmission } from "../ui/Form";
import { Field, Select, TextArea } from "../ui/fields";
import { post } from "../wire/http";
import type { Input, Reply } from "../wire/types";
import { t } from "../words";
import { withoutFlags } from "../words/details";
import { lastSegments, queueName } from "../words/format";
import { addList } from "./addList";
import { DirectoryField } from "./DirectoryButton";
import { closeForm } from "./FormSheet";
import { kindOf, pasteDraft, showQueueOf } from "./todoDraft";

const MOST_PREVIEWED = 100;

type Parsed = Pick<Reply<"parseList">, "todos" | "remarks">;

type Format = NonNullable<Input<"parseList">["format"]>;

async function parse(text: string, format: string): Promise<Parsed & { text: string; chosen: string }> {
  const input = { text, format: (format as Format) || null };
  return { ...(text.trim() ? await post("parseList", input) : { todos: [], remarks: [] }), text, chosen: format };
}

function Preview({ todos, remarks }: Parsed) {
  return (
    <>
      {todos.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to be able to reach it
        <ol class="preview" aria-label={t().preview} tabIndex={0}>
          {todos.slice(0, MOST_PREVIEWED).map(({ line, title, note, workspace, queue }) => (
            <li key={line}>
              <span class="option-label">{title}</span>
              <span class="option-detail">{note.slice(0, 200)}</span>
              {queue === "global" && <span class="tag">{t().globalQueue}</span>}
              {workspace && <span class="tag">{lastSegments(workspace)}</span>}
            </li>
          ))}
          {todos.length > MOST_PREVIEWED && <li class="hint">{t().andMore(todos.length - MOST_PREVIEWED)}</li>}
        </ol>
      )}
      {remarks.length > 0 && <p class="hint prose">{remarks.slice(0, 5).map(withoutFlags).join("\n")}</p>}
      {remarks.length > 5 && <p class="hint">{t().andMore(remarks.length - 5)}</p>}
    </>
  );
}

export function PasteForm({ queueKey }: { queueKey: string }) {
  const draft = pasteDraft(queueKey);
  const { format, workspace } = draft.value;
  const text = useSettled(draft.value.text);
  const parsed = useLoaded(() => parse(text, format), [text, format]);
  const { error, run, onSubmit } = useSubmission();
  const todos = parsed.error ? [] : (parsed.value?.todos ?? []);
  // What is added is what was previewed.
  const ready = todos.length > 0 && parsed.value?.text === draft.value.text && parsed.value.chosen === format;

  async function add(parked: boolean) {
    if (!ready) return;
    const list = todos.map((todo) => ({
      title: todo.title,
      note: todo.note,
      queue: todo.queue || kindOf(queueKey),
      workspace: todo.workspace || workspace,
      sessionId: sessionId.value,
    }));
    const added = await addList(list, parked, [queueKey, draft.value]);
    draft.clear();
    showQueueOf(added[0]);
    closeForm();
  }

  return (
    <Sheet label={`${t().pasteList} · ${queueName(queueKey)}`} onClose={closeForm}>
      <form class="stack" onSubmit={onSubmit(() => add(false))}>
        <TextArea
          {...draft.bind("text")}
          class="tall"
          aria-label={t().pasteList}
          placeholder={t().pasteHint}
          autofocus
        />
        {!parsed.error && parsed.value && <Preview {...parsed.value} />}
        <div class="field-row">
          <Field label={t().format}>
            <Select {...draft.bind("format")} options={Object.entries(t().formats)} />
          </Field>
          <DirectoryField {...draft.bind("workspace")} />
        </div>
        <Problem error={parsed.error ?? error} />
        <Actions>
          <Button disabled={!ready} onPress={() => run(() => add(true))}>
            {t().addParked}
          </Button>
          <Button look="primary" disabled={!ready}>
            {todos.length ? t().addMany(todos.length) : t().add}
          </Button>
        </Actions>
      </form>
    </Sheet>
  );
}
