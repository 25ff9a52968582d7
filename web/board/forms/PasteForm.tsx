import { sessionId } from "../state/choices";
import { sendOnce } from "../state/commands";
import { useLoaded } from "../state/useLoaded";
import { useSettled } from "../state/useSettled";
import { Button } from "../ui/Button";
import { Sheet } from "../ui/Dialog";
import { Actions, Problem, useSubmission } from "../ui/Form";
import { TextArea } from "../ui/fields";
import { post } from "../wire/http";
import type { QueueKind, Reply } from "../wire/types";
import { t } from "../words";
import { lastSegments } from "../words/format";
import { DirectoryField } from "./DirectoryButton";
import { closeForm } from "./FormSheet";
import { pasteDraft, showQueueOf } from "./todoDraft";

const MOST_PREVIEWED = 100;

type Parsed = Pick<Reply<"parseList">, "todos" | "remarks">;

async function parse(text: string): Promise<Parsed & { text: string }> {
  return { ...(text.trim() ? await post("parseList", { text }) : { todos: [], remarks: [] }), text };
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
      {remarks.length > 0 && <p class="hint prose">{remarks.slice(0, 5).join("\n")}</p>}
      {remarks.length > 5 && <p class="hint">{t().andMore(remarks.length - 5)}</p>}
    </>
  );
}

export function PasteForm({ queue }: { queue: QueueKind }) {
  const draft = pasteDraft(queue);
  const text = useSettled(draft.value.text);
  const parsed = useLoaded(() => parse(text), [text]);
  const { error, run, onSubmit } = useSubmission();
  const todos = parsed.error ? [] : (parsed.value?.todos ?? []);
  // What is added is what was previewed.
  const ready = todos.length > 0 && parsed.value?.text === draft.value.text;

  async function add(parked: boolean) {
    if (!ready) return;
    const reply = await sendOnce(
      "createMany",
      {
        todos: todos.map((todo) => ({
          title: todo.title,
          note: todo.note,
          queue: todo.queue || queue,
          workspace: todo.workspace || draft.value.workspace,
          sessionId: sessionId.value,
          parked,
        })),
      },
      draft.edited,
    );
    draft.clear();
    showQueueOf(reply.todos[0]);
    closeForm();
  }

  return (
    <Sheet label={t().pasteList} onClose={closeForm}>
      <form class="stack" onSubmit={onSubmit(() => add(false))}>
        <TextArea
          {...draft.bind("text")}
          class="tall"
          aria-label={t().pasteList}
          placeholder={t().pasteHint}
          autofocus
        />
        {!parsed.error && parsed.value && <Preview {...parsed.value} />}
        <DirectoryField {...draft.bind("workspace")} />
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
