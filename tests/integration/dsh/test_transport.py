"""The ways trio-websocket bites a client, against a peer on loopback that sends exactly the frames it is told to."""

import json
from contextlib import aclosing, suppress

import pytest
import trio
from wsproto import ConnectionType, WSConnection
from wsproto.events import AcceptConnection, CloseConnection, Ping, Pong, Request, TextMessage

from dsh_queue.actors.dsh.http_transport import HttpTransport, SavedLink
from dsh_queue.actors.dsh.transport import Unreachable
from dsh_queue.actors.rules.record import to_json
from tests.support.waiting import DEADLINE

PING = b"\x89\x00"
"""As bytes, because wsproto will not send one after a close frame has come. On a network the two simply cross."""


class Peer:
    def __init__(self):
        self.ponged, self.left = trio.Event(), trio.Event()
        self._protocol = WSConnection(ConnectionType.SERVER)

    async def serve(self, stream):
        self.stream = stream
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            async for data in stream:
                self._protocol.receive_data(data)
                for event in self._protocol.events():
                    await self._hear(event)
        self.left.set()

    async def _hear(self, event):
        match event:
            case Request():
                await self.send(AcceptConnection())
            case Pong():
                self.ponged.set()
            case CloseConnection():
                await self.stream.send_all(PING)

    async def send(self, *events):
        await self.stream.send_all(b"".join(map(self._protocol.send, events)))


@pytest.fixture
def peer():
    return Peer()


@pytest.fixture
async def transport(peer, nursery, tmp_path):
    listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
    await nursery.start(trio.serve_listeners, peer.serve, listeners)
    link = tmp_path / "link.json"
    link.write_text(to_json(SavedLink(url=f"http://127.0.0.1:{listeners[0].socket.getsockname()[1]}/", cookie="a=b")))
    async with aclosing(HttpTransport(link)) as transport:
        yield transport


async def test_a_ping_that_crosses_our_leaving_cancels_nobody(transport, peer):
    finished = []

    async def sibling():
        await peer.left.wait()
        finished.append("sibling")

    with trio.fail_after(DEADLINE):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(sibling)
            async with transport.connect():
                pass
            finished.append("client")
    assert sorted(finished) == ["client", "sibling"]


async def test_pings_are_answered_while_messages_lie_unread(transport, peer):
    with trio.fail_after(DEADLINE):
        async with transport.connect() as socket:
            await peer.send(*(TextMessage(json.dumps({"n": n})) for n in range(2_000)), Ping())
            await peer.ponged.wait()
            assert [(await socket.receive())["n"] for _ in range(2_000)] == list(range(2_000))


async def test_a_frame_past_the_librarys_default_limit_arrives_whole(transport, peer, nursery):
    frame = {"text": "x" * 2 * 2**20}
    with trio.fail_after(DEADLINE):
        async with transport.connect() as socket:
            nursery.start_soon(peer.send, TextMessage(json.dumps(frame)))
            assert await socket.receive() == frame


@pytest.mark.parametrize("politely", [False, True])
async def test_a_peer_that_goes_is_unreachable(transport, peer, politely):
    with trio.fail_after(DEADLINE), pytest.RaisesGroup(Unreachable, flatten_subgroups=True, allow_unwrapped=True):
        async with transport.connect() as socket:
            if politely:
                await peer.send(CloseConnection(1001))
            await peer.stream.aclose()
            await socket.receive()
