// The small card that DSH shows over a session whose todo awaits review.
import { computed, effect } from "@preact/signals";
import { render } from "preact";
import { SendBackForm } from "./review/SendBackForm";
import { applyAppearance } from "./state/appearance";
import { send } from "./state/commands";
import { feedbackDraft, sendFeedback } from "./state/feedback";
import { context, followHost, tellHost } from "./state/host";
import { goLive, needsYou } from "./state/live";
import { stored } from "./state/stored";
import { Button } from "./ui/Button";
import { focusField } from "./ui/caret";
import { Actions, Problem, useSubmission } from "./ui/Form";
import { Dot } from "./ui/Icon";
import type { Todo } from "./wire/types";
import { t } from "./words";
import "./styles/base.css";
import "./styles/buttons.css";
import "./styles/fields.css";
import "./styles/overlay.css";

const inReview = computed(() => {
  const sessionId = context.value?.sessionId;
  return sessionId
    ? needsYou.value.find((todo) => todo.status === "review" && todo.sessionId === sessionId)
    : undefined;
});
const writingOn = stored("overlay-sending-back", "", "sessionStorage");

function Review({ todo }: { todo: Todo }) {
  const { error, run } = useSubmission();
  const stopWriting = () => (writingOn.value = "");

  function startWriting() {
    writingOn.value = todo.id;
    focusField(feedbackDraft(todo.id).bind("note").name);
  }

  return (
    <main class="overlay">
      <p class="overlay-status">
        <Dot status="review" />
        {t().asks.review}
      </p>
      <h1>{todo.title}</h1>
      {writingOn.value === todo.id ? (
        <SendBackForm
          id={todo.id}
          send={() => sendFeedback(todo.id).then(stopWriting)}
          onLeave={stopWriting}
          before={
            <Button look="quiet" onPress={stopWriting}>
              {t().cancel}
            </Button>
          }
        />
      ) : (
        <>
          <Problem error={error} />
          <Actions>
            <Button look="quiet" onPress={() => tellHost({ type: "open-board", todoId: todo.id })}>
              {t().openBoard}
            </Button>
            <Button onPress={startWriting}>{t().sendBack}</Button>
            <Button look="primary" onPress={() => run(() => send("accept", { id: todo.id }))}>
              {t().accept}
            </Button>
          </Actions>
        </>
      )}
    </main>
  );
}

function Overlay() {
  return inReview.value ? <Review key={inReview.value.id} todo={inReview.value} /> : null;
}

function reportHeight() {
  const report = () => tellHost({ type: "height", px: Math.ceil(document.body.getBoundingClientRect().height) });
  new ResizeObserver(report).observe(document.body);
  // A browser may not run the resize observer in a frame that is hidden, which this one is until it reports a height.
  new MutationObserver(report).observe(document.body, { childList: true });
}

const count = computed(() => needsYou.value.length);

followHost();
applyAppearance();
reportHeight();
effect(() => tellHost({ type: "count", count: count.value }));
goLive();
render(<Overlay />, document.body);
