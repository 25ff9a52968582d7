import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  text: string;
  /** Which part of a long text is in sight at first. With "whole" the box grows instead of scrolling. */
  show?: "start" | "end" | "whole";
}

/** A command or its output, in full. It scrolls when long, so the keyboard has to be able to reach it. */
export function Output({ text, show = "start" }: Props) {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (show === "end") box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text, show]);
  return (
    <pre ref={box} class={`output ${show}`} tabIndex={show === "whole" ? undefined : 0}>
      {text}
    </pre>
  );
}
