import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { queueKeyOf } from "../state/board";
import { choices, refreshChoices } from "../state/choices";
import { findTodo, live } from "../state/live";
import { Dot, Icon } from "../ui/Icon";
import { matches, type Option, Picker } from "../ui/Picker";
import { t } from "../words";
import { lastSegments, number } from "../words/format";

/** The most pressing state in a workspace, and how many todos are in it. */
export function QueueSummary({ path }: { path: string }) {
  const queue = live.value?.queues.get(queueKeyOf(path));
  const status = (["failed", "review", "running", "pending"] as const).find((name) => queue?.counts[name]);
  if (!queue || !status) return null;
  const asks = findTodo(queue.runningId)?.needs[0]?.kind;
  const meaning = asks ? t().asks[asks] : t().status[status];
  return (
    <span class="queue-summary" title={meaning}>
      <Dot status={asks ? "asking" : status} />
      {number(queue.counts[asks ? "running" : status])}
      <span class="visually-hidden">{meaning}</span>
    </span>
  );
}

function findDirectories(query: string): Option[] {
  const { sessionDirectory, defaultDirectory, directories } = choices.value;
  const withQueues = [...(live.value?.queues.values() ?? [])].map(({ workspace }) => workspace).sort();
  const known = [...new Set([sessionDirectory, ...withQueues, ...directories, defaultDirectory])];
  const options: Option[] = known
    .filter((path) => path && matches(query, path))
    .sort((a, b) => Number(b === query) - Number(a === query))
    .map((path) => ({
      value: path,
      label: lastSegments(path),
      detail: path,
      aside: path === sessionDirectory ? <span class="tag">{t().thisSession}</span> : <QueueSummary path={path} />,
    }));
  if (!query || known.includes(query)) return options;
  const typed = { value: query, label: t().usePath, detail: query };
  const looksLikePath = /^([~./\\]|[A-Za-z]:)/.test(query);
  return looksLikePath || options.length === 0 ? [typed, ...options] : options;
}

interface Props {
  look: string;
  label: string;
  onPick: (path: string) => void;
  children: ComponentChildren;
}

/** Opens a list of the session's directory, the board's workspaces and DSH's, which also takes a typed path. */
export function DirectoryButton({ look, label, onPick, children }: Props) {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  return (
    <>
      <button
        type="button"
        class={look}
        title={label}
        aria-haspopup="dialog"
        onClick={(event) => {
          setAnchor(event.currentTarget);
          void refreshChoices();
        }}
      >
        <span class="visually-hidden">{label}</span>
        {children}
      </button>
      {anchor && (
        <Picker
          label={label}
          placeholder={t().findDirectory}
          anchor={anchor}
          find={findDirectories}
          onPick={onPick}
          onClose={() => setAnchor(null)}
        />
      )}
    </>
  );
}

export function DirectoryField({ value, onChange }: { value: string; onChange: (path: string) => void }) {
  return (
    <div class="field">
      <span class="field-label" aria-hidden="true">
        {t().directory}
      </span>
      <DirectoryButton look="select-like" label={t().directory} onPick={onChange}>
        <span class="path">
          <bdi>{value}</bdi>
        </span>
        <Icon name="down" />
      </DirectoryButton>
    </div>
  );
}
