/** A command or its output, in full. It scrolls when long, so the keyboard has to be able to reach it. */
export function Output({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
    <pre class="output" tabIndex={0}>
      {text}
    </pre>
  );
}
