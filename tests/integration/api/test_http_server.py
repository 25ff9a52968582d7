"""No connection is left hanging: not one whose peer never reads, nor one that was answered before its request ended."""

from contextlib import asynccontextmanager

import trio
import trio.testing
from quart import websocket
from quart_trio import QuartTrio
from wsproto import ConnectionType, WSConnection, events

from dsh_queue.api.http import server, slow_peers
from tests.support.waiting import DEADLINE


@asynccontextmanager
async def flooding_a_peer_that_never_reads():
    """Yields the event that closes the server, and one that is set when the handler has ended."""
    app, closing, sending, ended = QuartTrio(__name__), trio.Event(), trio.Event(), trio.Event()

    @app.websocket("/")
    async def flood():
        try:
            await websocket.accept()
            sending.set()
            await websocket.send("x" * 2**25)
            await trio.sleep_forever()
        finally:
            ended.set()

    listener = server.listen("127.0.0.1", 0)
    async with await trio.open_tcp_stream(*listener.getsockname()) as peer, trio.open_nursery() as nursery:
        nursery.start_soon(server.serve_http, app, listener, closing, slow_peers.SlowPeers())
        await peer.send_all(WSConnection(ConnectionType.CLIENT).send(events.Request("localhost", "/")))
        await sending.wait()
        await trio.testing.wait_all_tasks_blocked(0.05)
        yield closing, ended


async def test_it_is_dropped_after_a_while(monkeypatch):
    monkeypatch.setattr(slow_peers, "STALL_SECONDS", 0.5)
    async with flooding_a_peer_that_never_reads() as (closing, ended):
        with trio.fail_after(DEADLINE):
            await ended.wait()
        closing.set()


async def test_it_does_not_keep_the_server_from_closing(monkeypatch):
    monkeypatch.setattr(slow_peers, "STALL_SECONDS", 2 * DEADLINE)
    with trio.fail_after(DEADLINE) as deadline:
        async with flooding_a_peer_that_never_reads() as (closing, ended):
            assert not ended.is_set()
            closing.set()
    assert ended.is_set() and not deadline.cancel_called


async def test_a_connection_is_closed_after_a_reply_that_did_not_wait_for_the_body(nursery):
    """Left open, it would take the client's next request and never answer it. That hung on the order of two tasks."""
    app, listener = QuartTrio(__name__), server.listen("127.0.0.1", 0)
    nursery.start_soon(server.serve_http, app, listener, trio.Event(), slow_peers.SlowPeers())
    for _ in range(20):
        async with await trio.open_tcp_stream(*listener.getsockname()) as peer:
            await peer.send_all(b"POST /nowhere HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n")
            with trio.fail_after(DEADLINE):
                assert b"".join([data async for data in peer]).startswith(b"HTTP/1.1 404")
