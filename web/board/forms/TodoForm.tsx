import { useState } from "preact/hooks";
import { send } from "../state/commands";
import { showForm } from "../state/navigation";
import { Draft } from "../state/stored";
import { useTodo } from "../state/useTodo";
import { Sheet } from "../ui/Dialog";
import { Problem } from "../ui/Form";
import { type Bound, Field, Select, TextArea, TextInput, Tick } from "../ui/fields";
import { Icon } from "../ui/Icon";
import type { QueueKind } from "../wire/types";
import { t } from "../words";
import { AfterField } from "./AfterField";
import { DirectoryField } from "./DirectoryButton";
import { FormSheet } from "./FormSheet";
import { RunOptions } from "./RunOptions";
import { createFrom, hasOptions, newTodoDraft, type TodoFields } from "./todoDraft";

/** `datetime-local` speaks in the browser's time zone, without naming it. */
function MomentInput({ name, value, onChange }: Bound<number>) {
  const local = new Date(value - new Date(value).getTimezoneOffset() * 60_000);
  return (
    <input
      type="datetime-local"
      name={name}
      max="9998-12-31T23:59"
      defaultValue={value ? local.toISOString().slice(0, 16) : ""}
      onInput={(event) => onChange(Math.max(0, new Date(event.currentTarget.value).getTime() || 0))}
    />
  );
}

function Fields({ draft, ownId }: { draft: Draft<TodoFields>; ownId?: string }) {
  const [startsOpen] = useState(hasOptions(draft.value));
  const queues: [QueueKind, string][] = [
    ["workspace", t().workspaceQueue],
    ["global", t().globalQueue],
  ];
  return (
    <>
      <Field label={t().title}>
        <TextInput {...draft.bind("title")} autofocus required />
      </Field>
      <Field label={t().note}>
        <TextArea {...draft.bind("note")} class="tall" placeholder={t().noteHint} />
      </Field>
      <div class="field-row">
        <Field label={t().queue}>
          <Select {...draft.bind("queue")} options={queues} />
        </Field>
        <DirectoryField {...draft.bind("workspace")} />
      </div>
      <details class="fold" open={startsOpen}>
        <summary>
          <Icon name="right" />
          {t().whenAndHow}
        </summary>
        <div class="stack">
          <Tick {...draft.bind("parked")} label={t().parked} hint={t().parkedHint} />
          <Field label={t().notBefore}>
            <MomentInput {...draft.bind("notBefore")} />
          </Field>
          <AfterField {...draft.bind("after")} ownId={ownId} />
          <RunOptions bind={(key) => draft.bind(key)} />
        </div>
      </details>
    </>
  );
}

export function NewTodoForm({ queue }: { queue: QueueKind }) {
  const draft = newTodoDraft(queue);
  return (
    <FormSheet label={t().newTodo} verb={t().add} submit={() => createFrom(draft)} discard={() => draft.clear()}>
      <Fields draft={draft} />
    </FormSheet>
  );
}

export function EditTodoForm({ id }: { id: string }) {
  const { todo, error } = useTodo(id);
  if (!todo) {
    return error ? (
      <Sheet label={t().editTodo} onClose={() => showForm(null)}>
        <Problem error={error} />
      </Sheet>
    ) : null;
  }
  const draft = new Draft<TodoFields>(`edit:${id}`, todo);

  async function submit() {
    await send("patch", { id, ...draft.edited });
    draft.clear();
  }

  return (
    <FormSheet label={t().editTodo} verb={t().save} submit={submit} discard={() => draft.clear()}>
      <Fields draft={draft} ownId={id} />
    </FormSheet>
  );
}
