// Renders only the rows near the viewport. TanStack Virtual measures the rows and chooses which to show. They stay in
// the page's normal flow, between empty blocks that stand in for the others, so that sticky rows and Tab order work.
import {
  defaultRangeExtractor,
  elementScroll,
  observeElementOffset,
  observeElementRect,
  observeWindowOffset,
  observeWindowRect,
  Virtualizer,
  type VirtualizerOptions,
} from "@tanstack/virtual-core";
import type { ComponentChildren, RefObject } from "preact";
import { useCallback, useLayoutEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";

const ROWS_BEYOND_VIEWPORT = 16;
/** Shorter lists are rendered whole, so that the browser's own search and a screen reader see all of them. */
const SHORT_LIST = 40;

export interface ListControl<Row> {
  scrollTo(key: string): void;
  topRow(): Row | undefined;
}

interface Props<Row> {
  rows: readonly Row[];
  /** A first guess, in pixels. */
  heightOf: (row: Row) => number;
  /** The keys of rows to keep on the page wherever they are. The row that has the focus is always kept. */
  keep?: readonly string[];
  /** The key of the sticky row that `row` comes under, which stays on the page for as long as `row` does. */
  headingOf?: (row: Row) => string;
  control?: RefObject<ListControl<Row> | null>;
  children: (row: Row) => ComponentChildren;
}

type Scroller = HTMLElement | Window;
type Options = VirtualizerOptions<Scroller, HTMLElement>;

/** It can change while the list is on show: a lane scrolls by itself on a desk, and with the page on a phone. */
function scrollerOf(element: HTMLElement): Scroller {
  const parent = element.parentElement;
  if (!parent || parent === document.body) return window;
  return /auto|scroll/.test(getComputedStyle(parent).overflowY) ? parent : scrollerOf(parent);
}

/** What scrolls the list, and how far below the start of that the list begins. */
function placeOf(list: HTMLElement) {
  const scroller = scrollerOf(list);
  const start = scroller instanceof HTMLElement ? scroller.getBoundingClientRect().top - scroller.scrollTop : -scrollY;
  return { scroller, margin: Math.round(list.getBoundingClientRect().top - start) };
}

const observersOf = (scroller: Scroller | undefined) =>
  (scroller === window
    ? { observeElementRect: observeWindowRect, observeElementOffset: observeWindowOffset }
    : { observeElementRect, observeElementOffset }) as Pick<Options, "observeElementRect" | "observeElementOffset">;

function useVirtualizer<Row extends { key: string }>(rows: readonly Row[], heightOf: (row: Row) => number) {
  const list = useRef<HTMLDivElement>(null);
  const [, redraw] = useReducer<number, unknown>((count) => count + 1, 0);
  const [place, setPlace] = useState<ReturnType<typeof placeOf>>();
  const options: Options = {
    count: rows.length,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => heightOf(rows[index] as Row),
    getScrollElement: () => place?.scroller ?? null,
    scrollMargin: place?.margin,
    initialRect: { width: innerWidth, height: innerHeight },
    overscan: ROWS_BEYOND_VIEWPORT,
    scrollToFn: elementScroll as Options["scrollToFn"],
    // Rendering new rows from inside the observer would be a resize loop.
    useAnimationFrameWithResizeObserver: true,
    onChange: redraw,
    ...observersOf(place?.scroller),
  };
  const [virtualizer] = useState(() => new Virtualizer(options));
  virtualizer.setOptions(options);
  // A browser with scroll anchoring keeps the visible rows still by itself, and correcting twice would move them.
  if (CSS.supports("overflow-anchor: auto")) virtualizer.shouldAdjustScrollPositionOnItemSizeChange = () => false;

  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => {
    // It takes a new scroller to the offset that it knows, which would send the page to its top whenever a list appears.
    if (place && place.scroller !== virtualizer.scrollElement) {
      virtualizer.scrollOffset = place.scroller instanceof HTMLElement ? place.scroller.scrollTop : scrollY;
    }
    virtualizer._willUpdate();
    function locate() {
      const now = list.current && placeOf(list.current);
      if (now && (now.scroller !== place?.scroller || now.margin !== place.margin)) setPlace(now);
    }
    locate();
    // When something above the list folds away, an empty block comes into view without any scrolling.
    const gaps = new IntersectionObserver(locate);
    for (const gap of list.current?.querySelectorAll(":scope > .gap") ?? []) gaps.observe(gap);
    addEventListener("resize", locate);
    return () => {
      gaps.disconnect();
      removeEventListener("resize", locate);
    };
  });
  return { list, virtualizer };
}

export function VirtualList<Row extends { key: string }>(props: Props<Row>) {
  const { rows, heightOf, keep = [], headingOf, control, children } = props;
  const { list, virtualizer } = useVirtualizer(rows, heightOf);
  const indexOf = useMemo(() => new Map(rows.map((row, index) => [row.key, index])), [rows]);
  if (control) {
    control.current = {
      scrollTo: (key) => virtualizer.scrollToIndex(indexOf.get(key) ?? 0, { align: "start" }),
      topRow: () => rows[virtualizer.range?.startIndex ?? 0],
    };
  }

  // Some browsers drop the focus from a row that moves.
  const focused = list.current?.contains(document.activeElement) ? (document.activeElement as HTMLElement) : null;
  useLayoutEffect(() => {
    if (focused?.isConnected && document.activeElement === document.body) focused.focus({ preventScroll: true });
  });

  virtualizer.options.rangeExtractor = (range) => {
    if (rows.length <= SHORT_LIST) return [...rows.keys()];
    const near = defaultRangeExtractor(range);
    const focusedKey = focused?.closest("[data-row]")?.getAttribute("data-row");
    const kept = [...keep, focusedKey, headingOf?.(rows[near[0] ?? 0] as Row)];
    return [...new Set([...near, ...kept.flatMap((key) => indexOf.get(key ?? "") ?? [])])].sort((a, b) => a - b);
  };

  const blocks: ComponentChildren[] = [];
  let filledTo = virtualizer.options.scrollMargin;
  const skipTo = (y: number, key: string) =>
    y > filledTo && blocks.push(<div key={`gap ${key}`} class="gap" style={{ height: `${y - filledTo}px` }} />);
  for (const { index, start, end } of virtualizer.getVirtualItems()) {
    const row = rows[index] as Row;
    skipTo(start, row.key);
    blocks.push(
      <div key={row.key} ref={virtualizer.measureElement} class="row" data-row={row.key} data-index={index}>
        {children(row)}
      </div>,
    );
    filledTo = end;
  }
  skipTo(virtualizer.options.scrollMargin + virtualizer.getTotalSize(), "");
  return (
    <div ref={list} class="rows">
      {blocks}
    </div>
  );
}
