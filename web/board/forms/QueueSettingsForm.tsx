import { defaults } from "../state/choices";
import { send } from "../state/commands";
import { live } from "../state/live";
import { Draft } from "../state/stored";
import { t } from "../words";
import { queueName } from "../words/format";
import { ChangesSheet } from "./FormSheet";
import { OptionFields } from "./OptionFields";
import { optionsOf } from "./options";

/** A queue that has no todos and was never configured is not on the board yet. */
export const settingsOf = (queueKey: string) => live.value?.queues.get(queueKey)?.settings ?? defaults.value?.settings;

export function QueueSettingsForm({ queueKey }: { queueKey: string }) {
  const settings = settingsOf(queueKey);
  if (!settings || !defaults.value) return null;
  const draft = new Draft(`settings:${queueKey}`, settings);
  return (
    <ChangesSheet
      label={`${t().queueSettings} · ${queueName(queueKey)}`}
      draft={draft}
      save={(changes) => send("configure", { queueKey, ...changes })}
    >
      <OptionFields options={optionsOf("queue")} draft={draft} blank={defaults.value.settings} />
    </ChangesSheet>
  );
}
