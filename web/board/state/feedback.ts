// A review in progress: a general note and comments on lines, which go back to the agent as one message.
import { t } from "../words";
import { sendOnce } from "./commands";
import { Draft } from "./stored";

const QUOTED_CHARACTERS = 200;

export interface Place {
  path: string;
  /** In the new file, or in the old one for a removed line. */
  line: number;
  removed: boolean;
}

export interface Comment extends Place {
  quote: string;
  text: string;
}

export interface Feedback {
  note: string;
  /** By the key of the diff row they are on. */
  comments: Record<string, Comment>;
}

export const feedbackDraft = (todoId: string) => new Draft<Feedback>(`feedback:${todoId}`, { note: "", comments: {} });

export const writtenComments = ({ comments }: Feedback) => Object.values(comments).filter(({ text }) => text.trim());

export const hasFeedback = (feedback: Feedback) => feedback.note.trim() !== "" || writtenComments(feedback).length > 0;

export const placeText = ({ path, line, removed }: Place) => `${path}:${line}${removed ? ` (${t().removedLine})` : ""}`;

/** Cut by code points: half an emoji is not text, and the service would refuse the whole message. */
export function quoteOf(code: string): string {
  const characters = [...code.trim()];
  return characters.length > QUOTED_CHARACTERS ? `${characters.slice(0, QUOTED_CHARACTERS).join("")}…` : code.trim();
}

function feedbackMessage(feedback: Feedback): string {
  const comments = writtenComments(feedback)
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map((comment) => `${placeText(comment)}\n> ${comment.quote}\n${comment.text.trim()}`);
  return [feedback.note.trim(), ...comments].filter(Boolean).join("\n\n");
}

export async function sendFeedback(id: string) {
  const draft = feedbackDraft(id);
  await sendOnce("sendBack", { id, suggestion: feedbackMessage(draft.value) }, [id, draft.edited]);
  draft.clear();
}
