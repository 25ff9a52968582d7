"""One description of the options serves the records, the commands, the command line and the forms."""

import json
from dataclasses import fields
from importlib.resources import files

from pydantic.alias_generators import to_camel

from dsh_queue.actors.rules import commands as c
from dsh_queue.actors.rules.options import RunOptions, resolve
from dsh_queue.actors.rules.settings import QueueSettings
from dsh_queue.api.http import openapi

DESCRIBED = json.loads(files("dsh_queue.web").joinpath("options.json").read_text("utf-8"))


def names(record):
    return {to_camel(field.name) for field in fields(record)}


def test_the_description_names_every_option_and_no_other():
    def set_on(owner):
        return {option["name"] for option in DESCRIBED if owner in option["setOn"]}

    assert (set_on("todo"), set_on("queue")) == (names(RunOptions), names(QueueSettings))
    for command, owner in ((c.Create, "todo"), (c.Patch, "todo"), (c.Configure, "queue")):
        assert set_on(owner) <= {field.alias for field in command.model_fields.values()}
    assert all(option["label"].keys() == {"en", "zh"} for option in DESCRIBED)


def test_a_todos_option_wins_over_its_queues():
    chosen = resolve(RunOptions(check="own"), QueueSettings(check="default", permission="read-only"))
    assert chosen == RunOptions(check="own", permission="read-only")


def test_no_stored_record_is_a_wire_type():
    assert {"Todo", "Round", "QueueState", "BoardState"}.isdisjoint(openapi.document()["components"]["schemas"])
