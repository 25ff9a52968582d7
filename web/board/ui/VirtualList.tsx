// Renders only the rows near the viewport, whatever it is that scrolls. Rows may have any height: each is measured
// once it has been on the page, and empty blocks stand in for the others.
import type { ComponentChildren } from "preact";
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

const BEYOND_VIEWPORT_PX = 700;
/** Shorter lists are rendered whole, so that the browser's own search and a screen reader see all of them. */
const SHORT_LIST = 40;

interface Props<Row> {
  rows: readonly Row[];
  /** A first guess, in pixels. */
  heightOf: (row: Row) => number;
  /** Rows to keep on the page wherever they are. The row that has the focus is always kept. */
  keep?: readonly string[];
  children: (row: Row) => ComponentChildren;
}

/** The index of the row that covers `y`. `tops` ends with the height of the whole list. */
function rowAt(tops: readonly number[], y: number): number {
  let [low, high] = [0, tops.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((tops[middle] ?? 0) <= y) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Where each row starts: by measurement for rows that have been on the page, and by guess for the others. */
function useLayout<Row extends { key: string }>(rows: readonly Row[], heightOf: (row: Row) => number) {
  const [surprises, setSurprises] = useState(0);
  const [heights] = useState(() => new Map<string, number>());
  const indexOf = useMemo(() => new Map(rows.map((row, index) => [row.key, index])), [rows]);
  const tops = useMemo(() => {
    const tops = [0];
    for (const row of rows) tops.push((tops.at(-1) ?? 0) + (heights.get(row.key) ?? heightOf(row)));
    return tops;
  }, [rows, surprises]);

  // Laying out tens of thousands of rows again is worth it only when one of them is not as tall as was thought.
  const onMeasured = useRef((_key: string, _height: number) => {});
  onMeasured.current = (key, height) => {
    const row = rows[indexOf.get(key) ?? -1];
    if (!row || height === (heights.get(key) ?? heightOf(row))) return;
    heights.set(key, height);
    setSurprises((count) => count + 1);
  };

  const observer: ResizeObserver = useMemo(() => {
    const report = ({ target, contentRect }: ResizeObserverEntry) => {
      if (!target.isConnected) observer.unobserve(target);
      else onMeasured.current(target.getAttribute("data-row") ?? "", contentRect.height);
    };
    // In the next frame: rendering new rows from inside the observer would be a resize loop.
    return new ResizeObserver((entries) => requestAnimationFrame(() => entries.forEach(report)));
  }, []);
  useLayoutEffect(() => () => observer.disconnect(), [observer]);
  const measure = useCallback(
    (row: HTMLElement | null) => {
      if (row) observer.observe(row);
    },
    [observer],
  );
  return { indexOf, tops, measure };
}

export function VirtualList<Row extends { key: string }>({ rows, heightOf, keep = [], children }: Props<Row>) {
  const list = useRef<HTMLDivElement>(null);
  const [[first, end], setRange] = useState<[number, number]>([0, SHORT_LIST]);
  const { indexOf, tops, measure } = useLayout(rows, heightOf);

  useLayoutEffect(() => {
    function look() {
      const top = list.current?.getBoundingClientRect().top ?? 0;
      const from = rowAt(tops, -top - BEYOND_VIEWPORT_PX);
      const to = rowAt(tops, innerHeight - top + BEYOND_VIEWPORT_PX) + 1;
      setRange((range) => (range[0] === from && range[1] === to ? range : [from, to]));
    }
    look();
    // A gap can also come into view without any scrolling, when something above the list folds away.
    const gaps = new IntersectionObserver(look);
    for (const gap of list.current?.querySelectorAll(":scope > .gap") ?? []) gaps.observe(gap);
    addEventListener("scroll", look, { capture: true, passive: true });
    addEventListener("resize", look);
    return () => {
      gaps.disconnect();
      removeEventListener("scroll", look, { capture: true });
      removeEventListener("resize", look);
    };
  }, [tops]);

  // Some browsers drop the focus from a row that moves.
  const focused = list.current?.contains(document.activeElement) ? (document.activeElement as HTMLElement) : null;
  useLayoutEffect(() => {
    if (focused?.isConnected && document.activeElement === document.body) focused.focus({ preventScroll: true });
  });

  const [from, to] = rows.length <= SHORT_LIST ? [0, rows.length] : [first, Math.min(end, rows.length)];
  const shown = new Set(Array.from({ length: Math.max(0, to - from) }, (_, offset) => from + offset));
  for (const key of [...keep, focused?.closest("[data-row]")?.getAttribute("data-row") ?? ""]) {
    const index = indexOf.get(key);
    if (index !== undefined) shown.add(index);
  }

  const blocks: ComponentChildren[] = [];
  let next = 0;
  for (const index of [...[...shown].sort((a, b) => a - b), rows.length]) {
    const skipped = (tops[index] ?? 0) - (tops[next] ?? 0);
    const row = rows[index];
    if (skipped > 0) blocks.push(<div key={`gap before ${row?.key}`} class="gap" style={{ height: `${skipped}px` }} />);
    if (row) {
      blocks.push(
        <div key={row.key} ref={measure} class="row" data-row={row.key}>
          {children(row)}
        </div>,
      );
    }
    next = index + 1;
  }
  return (
    <div ref={list} class="rows">
      {blocks}
    </div>
  );
}
