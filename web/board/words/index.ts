import { language } from "../state/appearance";
import { Failure } from "../wire/http";
import { type Words, words } from "./all";
import { inFormTerms } from "./details";

/** The words of the current language. A component that calls this follows a change of language. */
export const t = (): Words => words[language.value];

/** For codes that a newer service may add to. */
export const lookUp = (table: Record<string, string>, code: string) =>
  Object.hasOwn(table, code) ? table[code] : undefined;

// With these the service names a field, a limit or a line, which our own sentence cannot.
const DETAILED = ["invalid", "too-long", "too-many", "too-large", "bad-file", "no-directory", "storage"];

export function explain(error: unknown): string {
  if (!(error instanceof Failure)) return t().refusal.internal;
  const sentence = lookUp(t().refusal, error.code);
  if (!sentence) return error.message;
  return DETAILED.includes(error.code) && error.message ? `${sentence} (${inFormTerms(error.message)})` : sentence;
}
