"""Which rule decides which command."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dsh_queue.actors.rules import commands as c
from dsh_queue.actors.rules.handlers import (
    creation,
    operation_commands,
    ordering,
    queue_commands,
    schedule_commands,
    todo_commands,
)
from dsh_queue.actors.rules.model.change import NO_CHANGE, Decision, Receipt
from dsh_queue.actors.rules.model.context import RuleContext
from dsh_queue.actors.rules.model.ledger import Ledger
from dsh_queue.actors.rules.record import to_json
from dsh_queue.actors.rules.schedules.commands import CreateSchedule, PatchSchedule, RemoveSchedule

RULES: dict[type[c.Command], Callable[[Ledger, RuleContext, Any], Decision[c.Done]]] = {
    c.Create: creation.create,
    c.CreateMany: creation.create_many,
    c.Adopt: creation.adopt,
    c.Patch: todo_commands.patch,
    c.Remove: todo_commands.remove,
    c.Accept: operation_commands.accept,
    c.Reject: operation_commands.reject,
    c.Restore: operation_commands.restore,
    c.Commit: operation_commands.commit,
    c.Recheck: operation_commands.recheck,
    c.SendBack: todo_commands.send_back,
    c.Requeue: todo_commands.requeue,
    c.Stop: todo_commands.stop,
    c.Finish: todo_commands.finish,
    c.Steer: todo_commands.steer,
    c.SetNote: todo_commands.set_note,
    c.MarkDone: todo_commands.mark_done,
    c.Move: ordering.move,
    c.ClearAccepted: queue_commands.clear_accepted,
    c.Release: queue_commands.release,
    c.Pause: queue_commands.pause,
    c.Resume: queue_commands.resume,
    c.Configure: queue_commands.configure,
    CreateSchedule: schedule_commands.create,
    PatchSchedule: schedule_commands.patch,
    RemoveSchedule: schedule_commands.remove,
    c.DismissNotice: queue_commands.dismiss_notice,
    c.Answer: lambda ledger, context, command: Decision(
        NO_CHANGE, c.Done()
    ),  # it goes to DSH; only its receipt is ours
}


def decide(ledger: Ledger, context: RuleContext, command: c.Command) -> Decision[c.Done]:
    """Raises `Refusal`."""
    operation_commands.require_free(ledger, command)
    decision = RULES[type(command)](ledger, context, command)
    if not command.request_id:
        return decision
    receipt = Receipt(command.request_id, context.now(), to_json(decision.result), command.fingerprint())
    return Decision(replace(decision.change, receipt=receipt), decision.result)
