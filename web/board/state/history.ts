// Gives each thing that is open over the page an entry in the browser's history, so that Back closes the topmost.
import { batch, effect, signal } from "@preact/signals";

export interface Layer {
  address: string;
  /** The form that is open at this layer. A form is not part of the address. */
  form: object | null;
}

/** `layers` runs in an effect, and gives the bottom layer first. `onTravel` runs when the user goes back or forward. */
export function mirrorInHistory(layers: () => Layer[], onTravel: (form: Layer["form"]) => void) {
  // The browser goes back in its own time, and nothing may be pushed until it has.
  const goingBack = signal(false);
  const travels = signal(0);

  effect(() => {
    const wanted = layers();
    void travels.value;
    if (goingBack.value) return;
    const depth: number = history.state?.depth ?? 0;
    const top = wanted.length - 1;
    // Also in an entry that is about to be left, or a reload at that moment would reopen what was just closed.
    const here = wanted[Math.min(depth, top)] as Layer;
    history.replaceState({ depth, form: here.form }, "", here.address);
    for (const [place, { address, form }] of wanted.entries()) {
      if (place > depth) history.pushState({ depth: place, form }, "", address);
    }
    if (depth > top) {
      goingBack.value = true;
      history.go(top - depth);
    }
  });

  // This also fires when the user changes the part of the address after the #.
  addEventListener("popstate", () =>
    batch(() => {
      if (!goingBack.value) onTravel(history.state?.form ?? null);
      goingBack.value = false;
      travels.value++;
    }),
  );
}
