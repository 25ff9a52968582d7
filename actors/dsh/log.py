"""Reading meaning out of a session's log events."""

import json
from collections.abc import Sequence
from dataclasses import replace

from dsh_queue.actors.dsh import wire
from dsh_queue.actors.dsh.wire import Event, parse
from dsh_queue.actors.rules.live import Activity
from dsh_queue.actors.rules.rounds import Tokens
from dsh_queue.actors.rules.run.transcript import Transcript, TurnEnd

ACTIVITY_CHARACTERS = 160


def inserted(event: Event) -> list[wire.Message]:
    return parse(wire.Spliced, event.data).inserted if event.type == "agent/inbox/spliced" else []


def delivers(event: Event, request_id: str) -> bool:
    """The inbox is the first to record a prompt: a turn that is cut short never logs it as a `user/message`."""
    return any(message.source.rpc_id == request_id for message in inserted(event))


def turn_end(event: Event) -> TurnEnd:
    reason = parse(wire.TurnEnded, event.data).reason
    if reason.kind == "aborted":
        # An abort because DSH is closing the session is nobody's wish to stop the todo.
        shutting_down = isinstance(reason.reason, dict) and reason.reason.get("kind") == "disposed"
        return TurnEnd("interrupted" if shutting_down else "cancelled")
    error = reason.error or wire.Error()
    return TurnEnd(reason.kind, error.code, error.message)


class Reading:
    """Folds the events after one prompt into a `Transcript`."""

    def __init__(self, request_id: str, delivery: Event) -> None:
        self.request_id = request_id
        self.transcript = Transcript(prompt="taken", sent_at=delivery.time)
        self.unreported_children: set[str] = set()
        self.background_children: set[str] = set()
        """Those that the model was told it had started, as opposed to a workflow's. Each owes it a report."""
        self.goal_is_active = False
        self.jobs: dict[str, str] = {}
        self._before_turn = self.transcript
        self._turn_is_new = self._turn_is_the_users = False

    @classmethod
    def of(cls, events: Sequence[Event], request_id: str) -> "Reading":
        reading = cls(request_id, events[0])
        for event in events[1:]:
            if reading._is_someone_elses(event):
                break
            reading.take(event)
        return reading

    def result(self) -> Transcript:
        more = self.goal_is_active or bool(self.background_children & self.unreported_children)
        return replace(self.transcript, background_jobs=tuple(self.jobs.values()), more_to_come=more)

    def _is_someone_elses(self, event: Event) -> bool:
        """Once the work is over, what the user goes on to type in the session is no part of it."""
        is_typed = any(message.source.kind == "user" for message in inserted(event))
        return is_typed and self.transcript.end is not None and not self.result().more_to_come

    def take(self, event: Event) -> None:
        so_far = self.transcript
        match event.type:
            case "turn/start":
                self._before_turn, self._turn_is_new, self._turn_is_the_users = so_far, True, False
                self._note(end=None)
            case "user/message":
                source = parse(wire.Message, event.data).source
                if source.rpc_id == self.request_id:
                    self._note(prompt="read")
                self._turn_is_the_users |= source.kind == "user" and self._turn_is_new
            case "turn/end":
                self._take_end(turn_end(event))
            case "assistant/message":
                self._take_reply(parse(wire.AssistantMessage, event.data))
            case "workspace/changes":
                self._note(changes=(*so_far.changes, event.seq))
            case "subagent/catalog":
                self.unreported_children.add(parse(wire.Child, event.data).child_id)
            case "tool/result" if unknown := self.unreported_children - self.background_children:
                said = str(event.data)
                self.background_children |= {child for child in unknown if child in said}
            case "agent/inbox/spliced":
                settled = (message.source for message in inserted(event) if message.source.kind == "subagent-settled")
                self.unreported_children -= {source.sender_session_id for source in settled}
            case "goal/change":
                goal = parse(wire.GoalHolder, event.data).goal or wire.Goal()
                self.goal_is_active = goal.phase == "active"
                unmet = "It was cut short, and not taken up again." if self.goal_is_active else ""
                self._note(goal_blocked=goal.blocked_reason.message if goal.blocked_reason else unmet)
            case "job/registered":
                job = parse(wire.Job, event.data)
                self.jobs[job.job_id] = job.label
            case "job/settled":
                self.jobs.pop(parse(wire.Job, event.data).job_id, None)

    def _take_end(self, end: TurnEnd) -> None:
        """The latest turn decides, unless it only answers a message that the user queued, or comes after a cancel."""
        before = self._before_turn
        if before.prompt == "read" and before.end and (self._turn_is_the_users or before.end.kind == "cancelled"):
            self._note(end=before.end, reply=before.reply)
        else:
            self._note(end=end)

    def _take_reply(self, reply: wire.AssistantMessage) -> None:
        self._turn_is_new = False
        had, usage = self.transcript, reply.usage or wire.Usage()
        text = "".join(block.text for block in reply.message.content if block.type == "text").strip()
        tokens = Tokens(
            input=had.tokens.input + usage.input_tokens + usage.cache_write_tokens,
            output=had.tokens.output + usage.output_tokens,
            cached=had.tokens.cached + usage.cache_read_tokens,
        )
        self._note(answered=had.answered or bool(reply.message.content), reply=text or had.reply, tokens=tokens)

    def _note(self, **news: object) -> None:
        self.transcript = replace(self.transcript, **news)  # type: ignore[arg-type]


def activity(event: Event) -> Activity | None:
    match event.type:
        case "tool/call":
            call = parse(wire.ToolCall, event.data)
            arguments = _arguments(call)
            subject = next((arguments[key] for key in ("command", "file_path", "description") if key in arguments), "")
            detail = " ".join(wire.well_formed(f"{call.name} {subject}").split())
            is_long = len(detail) > ACTIVITY_CHARACTERS
            return Activity(kind="tool", detail=f"{detail[:ACTIVITY_CHARACTERS]}…" if is_long else detail)
        case "llm/retry":
            return Activity(kind="retrying")
        case "tool/result" | "turn/start" | "assistant/message":
            return Activity(kind="thinking")
    return None


def command_in(event: Event, call_id: str) -> str | None:
    """What an approval is about, if this event is the call it refers to."""
    if event.type != "tool/call" or (call := parse(wire.ToolCall, event.data)).call_id != call_id:
        return None
    command = _arguments(call).get("command")
    return wire.well_formed(command) if isinstance(command, str) else call.arguments


def _arguments(call: wire.ToolCall) -> dict[str, object]:
    try:
        arguments = json.loads(call.arguments)
    except ValueError:  # the model wrote them
        return {}
    return arguments if isinstance(arguments, dict) else {}
