// A diff as one flat list, so that files and lines of any number can be scrolled through a single window.
import type { Place } from "../state/feedback";
import type { FileDiff } from "../wire/types";

export interface LineRow {
  kind: "line";
  key: string;
  sign: string;
  code: string;
  oldNumber: number | null;
  newNumber: number | null;
  place: Place;
  /** The first line of its file: the one that Tab stops at. */
  first: boolean;
}

export type DiffRow =
  LineRow | { kind: "file"; key: string; file: FileDiff; index: number } | { kind: "skip"; key: string };

function linesOf(file: FileDiff, fileKey: string): DiffRow[] {
  const rows: DiffRow[] = [];
  for (const hunk of file.hunks) {
    if (rows.length) rows.push({ kind: "skip", key: `${fileKey}:${rows.length}` });
    let { oldStart: oldNext, newStart: newNext } = hunk;
    for (const text of hunk.lines) {
      const sign = text.charAt(0);
      if (sign === "\\") continue; // "\ No newline at end of file" is not a line of either file
      const oldNumber = sign === "+" ? null : oldNext++;
      const newNumber = sign === "-" ? null : newNext++;
      const place = { path: file.path, line: newNumber ?? oldNumber ?? 0, removed: sign === "-" };
      const key = `${fileKey}:${rows.length}`;
      rows.push({ kind: "line", key, sign, code: text.slice(1), oldNumber, newNumber, place, first: !rows.length });
    }
  }
  return rows;
}

/** A row's key starts with its round's number, and does not depend on what is folded. */
export function diffRows(round: number, files: readonly FileDiff[], folded: ReadonlySet<number>): DiffRow[] {
  return files.flatMap((file, index): DiffRow[] => {
    const key = `${round}:${index}`;
    return [{ kind: "file", key, file, index }, ...(folded.has(index) ? [] : linesOf(file, key))];
  });
}
