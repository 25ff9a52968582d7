import { directoryOf, GLOBAL } from "../state/board";
import { send } from "../state/commands";
import { live } from "../state/live";
import { Draft } from "../state/stored";
import { Field, NumberInput, TextInput, Tick } from "../ui/fields";
import type { Queue } from "../wire/types";
import { t } from "../words";
import { lastSegments } from "../words/format";
import { FormSheet } from "./FormSheet";
import { RunOptions } from "./RunOptions";

function fieldsOf(settings: Queue["settings"] | undefined) {
  return {
    maxReview: String(settings?.maxReview || ""),
    timeLimitMinutes: String(settings?.timeLimitMinutes || ""),
    checkLimitMinutes: String(settings?.checkLimitMinutes || ""),
    pauseOnFailure: settings?.pauseOnFailure ?? false,
    check: settings?.check ?? "",
    permission: settings?.permission ?? "",
    agentPreset: settings?.agentPreset ?? "",
    hasWindow: Boolean(settings?.window),
    start: settings?.window?.start.padStart(5, "0") ?? "00:30",
    end: settings?.window?.end.padStart(5, "0") ?? "08:30",
    timeZone: settings?.window?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}

export function QueueSettingsForm({ queueKey }: { queueKey: string }) {
  const draft = new Draft(`settings:${queueKey}`, fieldsOf(live.value?.queues.get(queueKey)?.settings));
  const name = queueKey === GLOBAL ? t().globalQueue : lastSegments(directoryOf(queueKey));

  async function submit() {
    const { maxReview, timeLimitMinutes, checkLimitMinutes, hasWindow, start, end, timeZone, ...others } = draft.value;
    await send("configure", {
      queueKey,
      maxReview: Number(maxReview),
      timeLimitMinutes: Number(timeLimitMinutes),
      checkLimitMinutes: Number(checkLimitMinutes),
      window: hasWindow ? { start, end, timeZone } : null,
      ...others,
    });
    draft.clear();
  }

  return (
    <FormSheet label={`${t().queueSettings} · ${name}`} verb={t().save} submit={submit} discard={() => draft.clear()}>
      <Field label={t().maxReview}>
        <NumberInput {...draft.bind("maxReview")} placeholder={t().noLimit} />
      </Field>
      <div class="field-row">
        <Field label={t().timeLimit}>
          <NumberInput {...draft.bind("timeLimitMinutes")} placeholder={t().noLimit} fractions />
        </Field>
        <Field label={t().checkLimit}>
          <NumberInput {...draft.bind("checkLimitMinutes")} placeholder="30" fractions />
        </Field>
      </div>
      <RunOptions bind={(key) => draft.bind(key)} />
      <Tick {...draft.bind("pauseOnFailure")} label={t().pauseOnFailure} />
      <Tick {...draft.bind("hasWindow")} label={t().window} hint={t().windowHint} />
      {draft.value.hasWindow && (
        <div class="field-row">
          <Field label={t().from}>
            <TextInput {...draft.bind("start")} type="time" required />
          </Field>
          <Field label={t().until}>
            <TextInput {...draft.bind("end")} type="time" required />
          </Field>
          <Field label={t().timeZone}>
            <TextInput {...draft.bind("timeZone")} list="time-zones" required />
          </Field>
          <datalist id="time-zones">
            {Intl.supportedValuesOf("timeZone").map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
        </div>
      )}
    </FormSheet>
  );
}
