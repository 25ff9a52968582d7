import { useMemo, useState } from "preact/hooks";
import { feedbackDraft } from "../state/feedback";
import { useLoaded } from "../state/useLoaded";
import { Button } from "../ui/Button";
import { Caution } from "../ui/Caution";
import { Problem } from "../ui/Form";
import { Icon } from "../ui/Icon";
import { arrowsMoveFocus } from "../ui/keys";
import { VirtualList } from "../ui/VirtualList";
import { get } from "../wire/http";
import type { FileDiff, Round } from "../wire/types";
import { t } from "../words";
import { number } from "../words/format";
import { DiffLine } from "./DiffLine";
import { type DiffRow, diffRows } from "./diffRows";

const HEIGHTS = { line: 20, skip: 20, file: 48 };

function Tally({ files }: { files: readonly { added: number; deleted: number }[] }) {
  return (
    <span class="tally">
      <span class="good">+{number(files.reduce((sum, file) => sum + file.added, 0))}</span>
      <span class="bad">−{number(files.reduce((sum, file) => sum + file.deleted, 0))}</span>
    </span>
  );
}

function FileHead({ file, folded, onToggle }: { file: FileDiff; folded: boolean; onToggle: () => void }) {
  return (
    <button type="button" class="file-head" aria-expanded={!folded} onClick={onToggle}>
      <Icon name={folded ? "right" : "down"} />
      <code>{file.path}</code>
      {file.omitted && <span class="hint">{t().omitted[file.omitted]}</span>}
      <Tally files={[file]} />
    </button>
  );
}

export function Diff({ round, commentable }: { round: Round; commentable: boolean }) {
  const { todoId: id, number: roundNumber } = round;
  const { value, error } = useLoaded(
    () => get("/v1/todos/{id}/rounds/{number}/diff", { id, number: roundNumber }),
    [id, roundNumber, round.endedAt],
  );
  const files = value?.diff.files ?? [];
  const [folded, setFolded] = useState<ReadonlySet<number>>(new Set());
  const rows = useMemo(() => diffRows(roundNumber, files, folded), [value, folded]);
  const draft = commentable ? feedbackDraft(id) : undefined;
  const allFolded = folded.size === files.length;

  function toggle(index: number) {
    const next = new Set(folded);
    if (!next.delete(index)) next.add(index);
    setFolded(next);
  }

  function show(row: DiffRow) {
    if (row.kind === "line") return <DiffLine row={row} draft={draft} />;
    if (row.kind === "skip") return <div class="in-file skip" />;
    return <FileHead file={row.file} folded={folded.has(row.index)} onToggle={() => toggle(row.index)} />;
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the buttons inside
    <section class={commentable ? "diff commentable" : "diff"} onKeyDown={arrowsMoveFocus("button.line-numbers")}>
      <div class="diff-head">
        <h4>{t().filesChanged(round.files.length)}</h4>
        {round.files.length > 0 && <Tally files={round.files} />}
        {commentable && files.length > 0 && <span class="hint">{t().commentHint}</span>}
        {files.length > 1 && (
          <Button look="quiet" onPress={() => setFolded(new Set(allFolded ? [] : files.keys()))}>
            {allFolded ? t().unfoldAll : t().foldAll}
          </Button>
        )}
      </div>
      {(round.diffCut || value?.diff.cut) && <Caution>{t().diffCut}</Caution>}
      {!value && <Problem error={error} />}
      <VirtualList rows={rows} heightOf={(row) => HEIGHTS[row.kind]} keep={Object.keys(draft?.value.comments ?? {})}>
        {show}
      </VirtualList>
    </section>
  );
}
