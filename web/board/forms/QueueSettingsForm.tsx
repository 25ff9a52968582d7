import { Fragment } from "preact";
import { defaults } from "../state/choices";
import { send } from "../state/commands";
import { live } from "../state/live";
import { Draft } from "../state/stored";
import { t } from "../words";
import { queueName } from "../words/format";
import { ChangesSheet } from "./FormSheet";
import { OptionFields } from "./OptionFields";
import { type OptionEntry, optionsOf } from "./options";

const GROUPS = ["starting", "agent", "checks", "results"] as const;

/** An option that names no group is still offered. */
const groupOf = (option: OptionEntry) => GROUPS.find((name) => name === option.group) ?? "agent";

/** A queue that has no todos and was never configured is not on the board yet. */
export const settingsOf = (queueKey: string) => live.value?.queues.get(queueKey)?.settings ?? defaults.value?.settings;

export function QueueSettingsForm({ queueKey }: { queueKey: string }) {
  const settings = settingsOf(queueKey);
  if (!settings || !defaults.value) return null;
  const blank = defaults.value.settings;
  const draft = new Draft(`settings:${queueKey}`, settings);
  return (
    <ChangesSheet
      label={`${t().queueSettings} · ${queueName(queueKey)}`}
      draft={draft}
      save={(changes) => send("configure", { queueKey, ...changes })}
    >
      {GROUPS.map((group) => (
        <Fragment key={group}>
          <h3>{t().optionGroups[group]}</h3>
          <OptionFields
            options={optionsOf("queue").filter((option) => groupOf(option) === group)}
            draft={draft}
            blank={blank}
          />
        </Fragment>
      ))}
    </ChangesSheet>
  );
}
