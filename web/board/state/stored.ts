import { type Signal, signal } from "@preact/signals";

const PREFIX = "dsh-queue:";

/** `localStorage` is shared by all of the board's tabs and frames; `sessionStorage` is this tab's. */
type Area = "localStorage" | "sessionStorage";

// Storage can be full or switched off. The value then lives until the page is closed, which beats a broken page.
function read<T>(area: Area, key: string, initial: T): T {
  try {
    return JSON.parse(window[area].getItem(key) ?? "null") ?? initial;
  } catch {
    return initial;
  }
}

function write(area: Area, key: string, json: string | null) {
  try {
    if (json === null) window[area].removeItem(key);
    else window[area].setItem(key, json);
  } catch {}
}

const signals = new Map<string, Signal<unknown>>();

/** A signal that outlives a reload. One name always gives the same signal; the initial value takes no storage. */
export function stored<T>(name: string, initial: T, area: Area = "localStorage"): Signal<T> {
  const key = PREFIX + name;
  const known = signals.get(key);
  if (known) return known as Signal<T>;

  const value = signal(read(area, key, initial));
  const initialJson = JSON.stringify(initial);
  let savedJson = JSON.stringify(value.peek());
  value.subscribe((current) => {
    const json = JSON.stringify(current);
    if (json !== savedJson) write(area, key, json === initialJson ? null : json);
    savedJson = json;
  });
  addEventListener("storage", (event) => {
    if (event.key !== key) return;
    const theirs = read(area, key, initial);
    savedJson = JSON.stringify(theirs);
    value.value = theirs;
  });
  signals.set(key, value);
  return value;
}

/** The names, without `prefix`, of the values that are in `localStorage` under names that start with it. */
export function storedNames(prefix: string): string[] {
  try {
    const start = PREFIX + prefix;
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(start) ? key.slice(start.length) : []));
  } catch {
    return [];
  }
}

/** What the user has typed into a form and not yet sent. */
export class Draft<Fields extends object> {
  private readonly edits: Signal<Partial<Fields>>;

  /** The `pinned` fields, such as a directory, stop following `base` at the first edit of any field. */
  constructor(
    readonly name: string,
    private readonly base: Fields,
    private readonly pinned: (keyof Fields)[] = [],
  ) {
    this.edits = stored(`draft:${name}`, {});
  }

  /** Only edits are kept, so a field the user has not touched goes on following the board. */
  get value(): Fields {
    return { ...this.base, ...this.edits.value };
  }

  get edited(): Partial<Fields> {
    return this.edits.value;
  }

  /** The edits that differ from what is saved. */
  get changes(): Partial<Fields> {
    const differs = ([key, value]: [string, unknown]) =>
      JSON.stringify(value) !== JSON.stringify(this.base[key as keyof Fields]);
    return Object.fromEntries(Object.entries(this.edits.value).filter(differs)) as Partial<Fields>;
  }

  get isChanged(): boolean {
    return Object.keys(this.changes).length > 0;
  }

  set(changes: Partial<Fields>) {
    const pins = Object.fromEntries(this.pinned.map((key) => [key, this.base[key]]));
    this.edits.value = { ...pins, ...this.edits.value, ...changes };
  }

  clear() {
    this.edits.value = {};
  }

  /** The props that tie a control to one field. */
  bind<Key extends keyof Fields & string>(key: Key) {
    return {
      name: `${this.name}:${key}`,
      value: this.value[key],
      onChange: (value: Fields[Key]) => this.set({ [key]: value } as unknown as Partial<Fields>),
    };
  }
}
