import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

export function Caution({ children }: { children: ComponentChildren }) {
  return (
    <div class="caution" role="note">
      <Icon name="alert" />
      <div>{children}</div>
    </div>
  );
}
