export const digits = (n: number) => n.toLocaleString("en");

/** An English count with its noun: "1 todo", "1,200 todos". */
export const count = (n: number, one: string, many = `${one}s`) => `${digits(n)} ${n === 1 ? one : many}`;

const QUOTED_CHARACTERS = 60;

/** A title within a sentence, cut short if it is long. */
export function quoted(title: string): string {
  const characters = [...title];
  return `“${characters.length > QUOTED_CHARACTERS ? `${characters.slice(0, QUOTED_CHARACTERS).join("").trimEnd()}…` : title}”`;
}
