import { signal } from "@preact/signals";
import { t } from "../words";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { Actions } from "./Form";

const asking = signal<{ question: string; verb: string; resolve: (agreed: boolean) => void } | null>(null);

export const confirm = (question: string, verb: string) =>
  new Promise<boolean>((resolve) => (asking.value = { question, verb, resolve }));

function answer(agreed: boolean) {
  asking.value?.resolve(agreed);
  asking.value = null;
}

export function Confirm() {
  if (!asking.value) return null;
  const { question, verb } = asking.value;
  return (
    <Dialog label={verb} look="sheet narrow" onClose={() => answer(false)}>
      <div class="sheet-body">
        <p>{question}</p>
        <Actions>
          <Button onPress={() => answer(false)}>{t().cancel}</Button>
          <Button look="danger" onPress={() => answer(true)}>
            {verb}
          </Button>
        </Actions>
      </div>
    </Dialog>
  );
}
