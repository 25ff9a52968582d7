"""A bounded set of keep-alive HTTP connections.

This is httpcore, the layer beneath httpx, whose cookie and URL handling cost a quarter of each todo on a busy board.
Each connection has a pool of its own. A shared pool scans all its connections for every request, which costs about a
sixth more CPU for each todo in the `many` benchmark.
"""

import httpcore
import trio

MOST_CONNECTIONS = 32
IDLE_SECONDS = 3
"""Node closes an idle connection after 5 s, and a request sent into that close would be a lost reply."""
ANSWER_SECONDS = 60


class Connections:
    def __init__(self) -> None:
        self._all = [
            httpcore.AsyncConnectionPool(max_connections=1, keepalive_expiry=IDLE_SECONDS)
            for _ in range(MOST_CONNECTIONS)
        ]
        self._free = list(self._all)
        self._turn = trio.Semaphore(MOST_CONNECTIONS)

    async def request(self, url: str, headers: dict[str, str], body: bytes | None) -> httpcore.Response:
        async with self._turn:
            connection = self._free.pop()
            try:
                with trio.fail_after(ANSWER_SECONDS):
                    return await connection.request(
                        "POST" if body else "GET", url, headers=[*headers.items()], content=body
                    )
            finally:
                self._free.append(connection)

    async def aclose(self) -> None:
        for connection in self._all:
            await connection.aclose()
