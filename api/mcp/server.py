"""Serves the tools over standard input and output. Each call is a request to the running service."""

import json
from importlib.metadata import version
from typing import Any

import trio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from dsh_queue.actors.rules.commands import validate
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.mcp.tools import TOOLS, Caller


async def serve(caller: Caller) -> None:
    """Return when the client closes standard input."""

    async def call_tool(_: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if not (tool := TOOLS.get(call.name)):
                raise Refusal("invalid", f"there is no tool {call.name!r}; there are {', '.join(TOOLS)}")
            arguments = validate(tool.arguments, call.arguments or {})
            answer = await trio.to_thread.run_sync(tool.run, caller, arguments, abandon_on_cancel=True)
        except Refusal as refusal:
            return types.CallToolResult(content=[types.TextContent(text=refusal.message)], is_error=True)
        text = json.dumps(answer, ensure_ascii=False)
        return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=answer)

    server: Server[Any] = Server(
        "dsh-queue",
        version=version("dsh-queue"),
        instructions=f"A todo that names no workspace is done in {caller.directory}.",
        on_list_tools=_list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (requests, answers):
        await server.run(requests, answers, server.create_initialization_options())


async def _list_tools(_: ServerRequestContext[Any], __: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.arguments.model_json_schema(),
                annotations=types.ToolAnnotations(read_only_hint=tool.only_reads, destructive_hint=False),
            )
            for name, tool in TOOLS.items()
        ]
    )
