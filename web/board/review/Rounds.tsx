import { useState } from "preact/hooks";
import { errorDetail } from "../cards/StatusLine";
import { feedbackDraft } from "../state/feedback";
import { useLoaded } from "../state/useLoaded";
import { Caution } from "../ui/Caution";
import { Problem } from "../ui/Form";
import { Icon } from "../ui/Icon";
import { Output } from "../ui/Output";
import { get } from "../wire/http";
import type { CheckResult, Round, Todo } from "../wire/types";
import { lookUp, t } from "../words";
import { duration, moment, number } from "../words/format";
import { Diff } from "./Diff";

const UNFOLDED_ROUNDS = 3;

function Feedback({ label, entries }: { label: string; entries: Todo["feedback"] }) {
  return (
    <>
      {entries.map(({ at, text }) => (
        <blockquote key={at} class="feedback">
          <p class="hint">
            {label} · {moment(at)}
          </p>
          <p class="prose">{text}</p>
        </blockquote>
      ))}
    </>
  );
}

function Check({ check, last }: { check: CheckResult; last: boolean }) {
  const { exitCode } = check;
  const passed = exitCode === 0;
  return (
    <details class="fold check" open={last && !passed}>
      <summary>
        <Icon name="right" />
        <span class={passed ? "good" : "bad"}>
          {passed ? t().checkPassed : exitCode === null ? t().checkUnfinished : t().checkFailed(exitCode)}
        </span>
        <code>{check.command}</code>
        <span class="hint">{duration(check.durationMs)}</span>
      </summary>
      {check.cut && <p class="hint">{t().outputCut}</p>}
      <Output text={check.output || t().noOutput} />
    </details>
  );
}

function Result({ round, commentable }: { round: Round; commentable: boolean }) {
  const ended = round.outcome !== "running";
  // A failed check has its own box below.
  const error = round.errorCode === "check-failed" ? "" : errorDetail(round);
  return (
    <>
      {error && <Output text={error} />}
      {round.replyHtml ? (
        // Safe to insert: the service renders it with raw HTML and images off.
        <div class="markdown" dangerouslySetInnerHTML={{ __html: round.replyHtml }} />
      ) : (
        round.outcome === "completed" && <p class="hint">{t().noReply}</p>
      )}
      {round.checks.map((check, index) => (
        <Check key={index} check={check} last={index === round.checks.length - 1} />
      ))}
      {round.goalBlocked && <Caution>{t().goalBlocked(round.goalBlocked)}</Caution>}
      {round.backgroundJobs.length > 0 && (
        <Caution>
          {t().stillRunning} <code>{round.backgroundJobs.join("; ")}</code>
        </Caution>
      )}
      {ended && <Diff round={round} commentable={commentable} />}
    </>
  );
}

function Facts({ round }: { round: Round }) {
  const { input, output, cached } = round.tokens;
  const failed = !["running", "completed"].includes(round.outcome);
  return (
    <span class="facts">
      <span class={failed ? "bad" : ""}>
        {(round.outcome === "failed" && lookUp(t().errors, round.errorCode)) || t().outcome[round.outcome]}
      </span>
      <span>{moment(round.startedAt)}</span>
      {round.endedAt > 0 && <span>{duration(round.endedAt - round.startedAt)}</span>}
      {input + output > 0 && <span>{t().tokens(number(input), number(output), cached ? number(cached) : "")}</span>}
    </span>
  );
}

interface RoundProps {
  todo: Todo;
  round: Round;
  previous?: Round;
  recent: boolean;
}

function RoundSection({ todo, round, previous, recent }: RoundProps) {
  const [toggled, setToggled] = useState<boolean>();
  const hasComments = Object.keys(feedbackDraft(todo.id).value.comments).some((key) =>
    key.startsWith(`${round.number}:`),
  );
  const open = toggled ?? (recent || hasComments);
  const asked = todo.feedback.filter(({ at }) => at <= round.startedAt && at > (previous?.startedAt ?? -1));
  return (
    <section class="round">
      <h3>
        <button type="button" class="round-head" aria-expanded={open} onClick={() => setToggled(!open)}>
          <Icon name={open ? "down" : "right"} />
          {t().round(round.number)}
          <Facts round={round} />
        </button>
      </h3>
      <Feedback label={t().yourFeedback} entries={asked} />
      {open && <Result round={round} commentable={todo.status === "review"} />}
    </section>
  );
}

/** The latest first, since that is the one to judge. */
export function Rounds({ todo }: { todo: Todo }) {
  const { id, status, attempts } = todo;
  const reasons = [id, status, attempts, todo.activity?.kind === "checking"];
  const { value, error } = useLoaded(() => get("/v1/todos/{id}/rounds", { id }), reasons);
  if (!value) return error ? <Problem error={error} /> : null;
  const { rounds } = value;
  const lastStart = rounds.at(-1)?.startedAt ?? -1;
  return (
    <>
      <Feedback
        label={rounds.length ? t().nextFeedback : t().yourFeedback}
        entries={todo.feedback.filter(({ at }) => at > lastStart)}
      />
      {rounds.length === 0 && (todo.error ? <Output text={todo.error} /> : <p class="hint">{t().notRunYet}</p>)}
      {rounds
        .map((round, index) => (
          <RoundSection
            key={round.number}
            todo={todo}
            round={round}
            previous={rounds[index - 1]}
            recent={index >= rounds.length - UNFOLDED_ROUNDS}
          />
        ))
        .reverse()}
    </>
  );
}
