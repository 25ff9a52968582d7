"""The OpenAPI document, generated from the table of routes. Run this module to print it."""

import json
from functools import cache
from importlib.metadata import version

import trio
from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode
from quart import Blueprint

from dsh_queue.actors.rules.record import Json, adapter
from dsh_queue.actors.views.wire import SnapshotFrame, UpdateFrame
from dsh_queue.api.http import replies as r
from dsh_queue.api.http.bodies import JSON
from dsh_queue.api.http.routing import Route, all_routes

FRAMES = (SnapshotFrame, UpdateFrame, r.PongFrame)

blueprint = Blueprint("openapi", __name__)


@blueprint.get("/v1/openapi.json")
async def serve_document() -> Json:
    return await trio.to_thread.run_sync(document)


@cache
def document() -> Json:
    outputs = [*(route.reply for route in all_routes()), *FRAMES, r.Refused]
    modes: dict[type, JsonSchemaMode] = dict.fromkeys(outputs, "serialization")
    modes |= {route.body: "validation" for route in all_routes() if route.body}
    references, definitions = TypeAdapter.json_schemas(
        [(kind, mode, adapter(kind)) for kind, mode in modes.items()], ref_template="#/components/schemas/{model}"
    )
    schemas = {kind: schema for (kind, _), schema in references.items()}
    paths: dict[str, Json] = {}
    for route in all_routes():
        paths.setdefault(route.path, {})[route.method.lower()] = _describe(route, schemas)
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


def _describe(route: Route, schemas: dict[type, Json]) -> Json:
    in_path = {name: adapter(kind).json_schema() for name, kind in route.path_parameters.items()}
    in_query = route.query.model_json_schema()["properties"] if route.query else {}
    description: Json = {
        "operationId": route.name,
        "summary": route.summary,
        "parameters": [
            *({"name": name, "in": "path", "required": True, "schema": schema} for name, schema in in_path.items()),
            *({"name": name, "in": "query", "schema": schema} for name, schema in in_query.items()),
        ],
        "responses": {
            "200": {"description": "Done.", "content": {route.media_type: {"schema": schemas[route.reply]}}},
            "default": {"description": "Refused. Nothing changed.", "content": {JSON: {"schema": schemas[r.Refused]}}},
        },
    }
    if route.body:
        media_type = "application/octet-stream" if route.body is bytes else JSON
        description["requestBody"] = {"required": True, "content": {media_type: {"schema": schemas[route.body]}}}
    return description


if __name__ == "__main__":
    print(json.dumps(document(), indent=2))
