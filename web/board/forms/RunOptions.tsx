import { choices } from "../state/choices";
import { type Bound, Field, Select, TextInput } from "../ui/fields";
import type { Choice } from "../wire/types";
import { t } from "../words";

function Preset({ label, offered, ...bound }: Bound<string> & { label: string; offered: Choice[] }) {
  const options = new Map([["", t().byDefault], ...offered.map(({ id, label }) => [id, label || id] as const)]);
  // DSH may be offline, or may have dropped the preset; saving the form must not change it unasked.
  if (!options.has(bound.value)) options.set(bound.value, bound.value);
  return (
    <Field label={label}>
      <Select {...bound} options={[...options]} />
    </Field>
  );
}

/** What a todo can set for itself and a queue can set for all its todos. */
export function RunOptions({ bind }: { bind: (key: "check" | "permission" | "agentPreset") => Bound<string> }) {
  return (
    <>
      <Field label={t().check} hint={t().checkHint}>
        <TextInput {...bind("check")} class="mono" placeholder="pytest -q" spellcheck={false} autocapitalize="off" />
      </Field>
      <div class="field-row">
        <Preset {...bind("permission")} label={t().permission} offered={choices.value.permissions} />
        <Preset {...bind("agentPreset")} label={t().agentPreset} offered={choices.value.agentPresets} />
      </div>
    </>
  );
}
