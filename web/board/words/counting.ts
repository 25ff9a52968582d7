export const digits = (n: number) => n.toLocaleString("en");

/** An English count with its noun: "1 todo", "1,200 todos". */
export const count = (n: number, one: string, many = `${one}s`) => `${digits(n)} ${n === 1 ? one : many}`;
