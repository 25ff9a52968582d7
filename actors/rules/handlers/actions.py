"""The one table that `POST api`, `v1/` and the OpenAPI document are all served from."""

from typing import Any

from dsh_queue.actors.rules import commands as c
from dsh_queue.actors.rules.model import limits
from dsh_queue.actors.rules.record import record
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.actors.rules.replies import OperationReply
from dsh_queue.actors.rules.schedules import commands as schedules


@record
class Action:
    command: type[c.Command]
    reply: type[c.Done]


ACTIONS: dict[str, Action] = {
    "create": Action(command=c.Create, reply=c.TodoReply),
    "createMany": Action(command=c.CreateMany, reply=c.TodosReply),
    "patch": Action(command=c.Patch, reply=c.TodoReply),
    "remove": Action(command=c.Remove, reply=c.Done),
    "accept": Action(command=c.Accept, reply=OperationReply),
    "reject": Action(command=c.Reject, reply=OperationReply),
    "restore": Action(command=c.Restore, reply=OperationReply),
    "commit": Action(command=c.Commit, reply=OperationReply),
    "recheck": Action(command=c.Recheck, reply=OperationReply),
    "sendBack": Action(command=c.SendBack, reply=c.TodoReply),
    "run": Action(command=c.Requeue, reply=c.TodoReply),
    "move": Action(command=c.Move, reply=c.TodoReply),
    "stop": Action(command=c.Stop, reply=c.TodoReply),
    "finish": Action(command=c.Finish, reply=c.TodoReply),
    "steer": Action(command=c.Steer, reply=c.TodoReply),
    "answer": Action(command=c.Answer, reply=c.Done),
    "clearAccepted": Action(command=c.ClearAccepted, reply=c.ClearedReply),
    "release": Action(command=c.Release, reply=c.ReleasedReply),
    "pause": Action(command=c.Pause, reply=c.Done),
    "resume": Action(command=c.Resume, reply=c.Done),
    "configure": Action(command=c.Configure, reply=c.SettingsReply),
    "createSchedule": Action(command=schedules.CreateSchedule, reply=schedules.ScheduleReply),
    "patchSchedule": Action(command=schedules.PatchSchedule, reply=schedules.ScheduleReply),
    "removeSchedule": Action(command=schedules.RemoveSchedule, reply=c.Done),
    "dismissNotice": Action(command=c.DismissNotice, reply=c.Done),
}


def parse_command(action: object, data: dict[str, Any]) -> c.Command:
    if not isinstance(action, str) or action not in ACTIONS:
        raise Refusal("unknown-action", f"action must be one of: {', '.join(ACTIONS)}")
    if len(data) > limits.FIELDS:
        raise Refusal("too-many", f"the request has {len(data):,} fields; the limit is {limits.FIELDS}")
    return c.validate(ACTIONS[action].command, {key: value for key, value in data.items() if key != "action"})
