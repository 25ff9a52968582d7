import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./Icon";

interface Props {
  look?: "plain" | "primary" | "quiet" | "danger";
  disabled?: boolean;
  /** Without this, the button submits its form. */
  onPress?: (button: HTMLElement) => unknown;
}

/** By the second click of a double click, another todo's button may have slid under the pointer. */
export const once = (press: Props["onPress"]) => (event: MouseEvent) => {
  if (event.detail > 1) event.preventDefault();
  else press?.(event.currentTarget as HTMLElement);
};

export function Button({ look = "plain", disabled, onPress, children }: Props & { children: ComponentChildren }) {
  return (
    <button type={onPress ? "button" : "submit"} class={`button ${look}`} disabled={disabled} onClick={once(onPress)}>
      {children}
    </button>
  );
}

interface IconProps extends Props {
  icon: IconName;
  label: string;
  /** Two quick clicks mean two steps, as on "next". Otherwise they count as one. */
  repeats?: boolean;
}

export function IconButton({ icon, label, disabled, repeats, onPress }: IconProps) {
  return (
    <button
      type="button"
      class="button quiet square"
      aria-label={label}
      title={label}
      disabled={disabled}
      onClick={repeats ? (event) => onPress?.(event.currentTarget) : once(onPress)}
    >
      <Icon name={icon} />
    </button>
  );
}
