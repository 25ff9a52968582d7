import { boardView, findTodo } from "../state/live";
import type { Hold, Queue } from "../wire/types";
import { t } from ".";
import { moment } from "./format";

/** Why a todo or a queue is waiting. */
export function holdText(hold: Hold, queue: Queue | undefined): string {
  const words = t().hold;
  switch (hold.reason) {
    case "occupied":
      return words.occupied(Math.max(1, hold.count));
    case "paused":
      return boardView.value?.paused ? words.boardPaused : t().pausedBecause[queue?.pauseReason ?? ""];
    case "scheduled":
    case "window":
      return words[hold.reason](moment(hold.until));
    case "after": {
      const only = hold.count === 1 ? findTodo(hold.todos[0] ?? "") : undefined;
      return only ? words.afterOne(only.title) : words.after(hold.count);
    }
    case "slots":
    case "review-limit":
      return words[hold.reason](hold.count);
    default:
      return words[hold.reason];
  }
}
