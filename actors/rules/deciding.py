"""Which rule decides which command."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dsh_queue.actors.rules import commands as c
from dsh_queue.actors.rules import editing, intake, ordering, steering
from dsh_queue.actors.rules.change import NO_CHANGE, Decision, Receipt
from dsh_queue.actors.rules.ledger import Ledger
from dsh_queue.actors.rules.record import to_json
from dsh_queue.actors.rules.surroundings import Surroundings

RULES: dict[type[c.Command], Callable[[Ledger, Surroundings, Any], Decision[c.Done]]] = {
    c.Create: intake.create,
    c.CreateMany: intake.create_many,
    c.Adopt: intake.adopt,
    c.Patch: editing.patch,
    c.Remove: editing.remove,
    c.Accept: editing.accept,
    c.SendBack: editing.send_back,
    c.Requeue: editing.requeue,
    c.Stop: editing.stop,
    c.SetNote: editing.set_note,
    c.MarkDone: editing.mark_done,
    c.Move: ordering.move,
    c.ClearAccepted: steering.clear_accepted,
    c.Release: steering.release,
    c.Pause: steering.pause,
    c.Resume: steering.resume,
    c.Configure: steering.configure,
    c.DismissNotice: steering.dismiss_notice,
    c.Answer: lambda ledger, world, command: Decision(NO_CHANGE, c.Done()),  # it goes to DSH; only its receipt is ours
}


def decide(ledger: Ledger, world: Surroundings, command: c.Command) -> Decision[c.Done]:
    """Raises `Refusal`."""
    decision = RULES[type(command)](ledger, world, command)
    if not command.request_id:
        return decision
    receipt = Receipt(command.request_id, world.now(), to_json(decision.result))
    return Decision(replace(decision.change, receipt=receipt), decision.result)
