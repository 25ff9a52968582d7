// Renders only the rows near the viewport, whatever it is that scrolls. Rows may have any height: each is measured
// once it has been on the page, and empty blocks stand in for the others.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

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

function useMeasuredHeights() {
  const [measurements, setMeasurements] = useState(0);
  const meter = useMemo(() => {
    const heights = new Map<string, number>();
    const observer = new ResizeObserver((entries) => {
      for (const { target, contentRect } of entries) {
        if (!target.isConnected) observer.unobserve(target);
        else if (contentRect.height) heights.set(target.getAttribute("data-row") ?? "", contentRect.height);
      }
      // In the next frame: rendering new rows from inside the observer would be a resize loop.
      requestAnimationFrame(() => setMeasurements((count) => count + 1));
    });
    const measure = (row: HTMLElement | null) => {
      if (row) observer.observe(row);
    };
    return { heights, observer, measure };
  }, []);
  useLayoutEffect(() => () => meter.observer.disconnect(), [meter]);
  return { ...meter, measurements };
}

export function VirtualList<Row extends { key: string }>({ rows, heightOf, keep = [], children }: Props<Row>) {
  const list = useRef<HTMLDivElement>(null);
  const [[first, end], setRange] = useState<[number, number]>([0, SHORT_LIST]);
  const { heights, measure, measurements } = useMeasuredHeights();

  const indexOf = useMemo(() => new Map(rows.map((row, index) => [row.key, index])), [rows]);
  const tops = useMemo(() => {
    let top = 0;
    return [0, ...rows.map((row) => (top += heights.get(row.key) ?? heightOf(row)))];
  }, [rows, measurements]);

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
  return <div ref={list}>{blocks}</div>;
}
