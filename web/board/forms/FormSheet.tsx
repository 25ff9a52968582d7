import type { ComponentChildren } from "preact";
import { showForm } from "../state/navigation";
import { Button } from "../ui/Button";
import { Sheet } from "../ui/Dialog";
import { Actions, Problem, useSubmission } from "../ui/Form";
import { t } from "../words";

interface Props {
  label: string;
  verb: string;
  submit: () => Promise<unknown>;
  /** Only "Cancel" throws the draft away. Escape and a stray click leave it for next time. */
  discard: () => void;
  children: ComponentChildren;
}

export const closeForm = () => showForm(null);

export function FormSheet({ label, verb, submit, discard, children }: Props) {
  const { error, onSubmit } = useSubmission();
  const cancel = () => {
    discard();
    closeForm();
  };
  return (
    <Sheet label={label} onClose={closeForm}>
      <form class="stack" onSubmit={onSubmit(() => submit().then(closeForm))}>
        {children}
        <Problem error={error} />
        <Actions>
          <Button look="quiet" onPress={cancel}>
            {t().cancel}
          </Button>
          <Button look="primary">{verb}</Button>
        </Actions>
      </form>
    </Sheet>
  );
}
