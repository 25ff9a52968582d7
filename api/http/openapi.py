"""The OpenAPI document, generated from the types that the routes use. Run this module to print it."""

import json
import re
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from dsh_queue.actors.rules.handlers.actions import ACTIONS
from dsh_queue.actors.rules.record import Json, adapter
from dsh_queue.actors.views.diagnosis import Diagnosis
from dsh_queue.actors.views.wire import SnapshotFrame, UpdateFrame, WholeBoard
from dsh_queue.api.http import replies as r
from dsh_queue.api.http.routes.transfer import ImportOptions, ParsedList, ParseList
from dsh_queue.api.importing.report import Imported


class Operation(NamedTuple):
    method: str
    path: str
    name: str
    summary: str
    reply: type
    body: type | None = None
    query: type[BaseModel] | None = None


OPERATIONS = [
    Operation("get", "/api", "getWholeBoard", "Every queue and todo.", WholeBoard, query=r.SessionQuery),
    Operation("get", "/v1/board", "getBoard", "Counts, settings and the link to DSH.", r.BoardReply),
    Operation("get", "/v1/queues", "listQueues", "Every queue.", r.QueuesReply),
    Operation("get", "/v1/todos", "listTodos", "A page of todos, in board order.", r.TodoPage, query=r.TodoQuery),
    Operation("get", "/v1/todos/{id}", "getTodo", "One todo.", r.TodoViewReply),
    Operation("get", "/v1/todos/{id}/rounds", "listRounds", "A todo's attempts, oldest first.", r.RoundsReply),
    Operation("get", "/v1/todos/{id}/rounds/{number}/diff", "getDiff", "What one round changed.", r.DiffReply),
    Operation("get", "/v1/todos/{id}/overlaps", "listOverlaps", "Later todos in the same files.", r.OverlapsReply),
    Operation("get", "/v1/choices", "getChoices", "What a new todo can choose.", r.ChoicesReply, query=r.SessionQuery),
    Operation("get", "/debug/actors", "getDiagnosis", "The task tree and each actor's vital signs.", Diagnosis),
    Operation("get", "/v1/export", "export", "The board as the original plugin's board.json.", dict),
    Operation("post", "/v1/import", "import", "Add the todos of a file.", Imported, body=bytes, query=ImportOptions),
    Operation("post", "/v1/parseList", "parseList", "Read a pasted list, and add nothing.", ParsedList, body=ParseList),
    *(
        Operation("post", f"/v1/{name}", name, action.command.__doc__ or "", action.reply, body=action.command)
        for name, action in ACTIONS.items()
    ),
]
FRAMES = (SnapshotFrame, UpdateFrame, r.PongFrame)
PATH_PARAMETERS = {"id": {"type": "string"}, "number": {"type": "integer"}}


@cache
def document() -> Json:
    outputs = [*(operation.reply for operation in OPERATIONS), *FRAMES, r.Refused]
    modes: dict[type, JsonSchemaMode] = dict.fromkeys(outputs, "serialization")
    modes |= {operation.body: "validation" for operation in OPERATIONS if operation.body}
    references, definitions = TypeAdapter.json_schemas(
        [(kind, mode, adapter(kind)) for kind, mode in modes.items()], ref_template="#/components/schemas/{model}"
    )
    content = {
        kind: {"application/octet-stream" if kind is bytes else "application/json": {"schema": schema}}
        for (kind, _), schema in references.items()
    }
    paths: dict[str, Json] = {}
    for operation in OPERATIONS:
        paths.setdefault(operation.path, {})[operation.method] = _describe(operation, content)
    return {
        "openapi": "3.1.0",
        "info": {"title": "dsh-queue", "version": version("dsh-queue")},
        "servers": [{"url": ".."}],  # relative to v1/openapi.json, so that it holds behind a proxy
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": definitions["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe(operation: Operation, content: dict[type, Json]) -> Json:
    in_path = re.findall(r"\{(\w+)\}", operation.path)
    in_query = operation.query.model_json_schema()["properties"] if operation.query else {}
    description: Json = {
        "operationId": operation.name,
        "summary": operation.summary,
        "parameters": [
            *({"name": name, "in": "path", "required": True, "schema": PATH_PARAMETERS[name]} for name in in_path),
            *({"name": name, "in": "query", "schema": schema} for name, schema in in_query.items()),
        ],
        "responses": {
            "200": {"description": "Done.", "content": content[operation.reply]},
            "default": {"description": "Refused. Nothing changed.", "content": content[r.Refused]},
        },
    }
    if operation.body:
        description["requestBody"] = {"required": True, "content": content[operation.body]}
    return description


if __name__ == "__main__":
    print(json.dumps(document(), indent=2))
