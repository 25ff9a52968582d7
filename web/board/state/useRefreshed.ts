import { now } from "./live";
import { type Loaded, useLoaded } from "./useLoaded";

/** For what the websocket does not carry: as `useLoaded`, and again every few `seconds` while the page is in view. */
export function useRefreshed<T>(load: () => Promise<T>, seconds: number, reasons: readonly unknown[]): Loaded<T> {
  const period = Math.floor(now.value / (seconds * 1_000));
  return useLoaded(load, [document.hidden || period, ...reasons]);
}
