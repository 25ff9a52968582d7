"""A websocket client on a bare socket. It reads only when told to, so it can play a badly behaved subscriber."""

import json
import socket
from collections import deque

from wsproto import ConnectionType, WSConnection, events

from tests.support.waiting import DEADLINE


class Subscriber:
    def __init__(self, port, headers=None, *, target="/dsh-todo-queue/ws", host="127.0.0.1", extensions=()):
        self.socket = socket.socket()
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)  # quick to fill
        self.socket.settimeout(DEADLINE)
        self.socket.connect(("127.0.0.1", port))
        self.protocol = WSConnection(ConnectionType.CLIENT)
        self._events = deque()
        self.send(events.Request(host, target, list(extensions), extra_headers=list((headers or {}).items())))
        self.status = getattr(self.next_event(), "status_code", 101)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, event):
        self.socket.sendall(self.protocol.send(event))

    def next_event(self):
        while not self._events:
            self.protocol.receive_data(self.socket.recv(65536) or None)
            self._events.extend(self.protocol.events())
        return self._events.popleft()

    def frame(self):
        parts = [self.next_event()]
        while not parts[-1].message_finished:
            parts.append(self.next_event())
        return json.loads("".join(part.data for part in parts))

    def frame_where(self, wanted):
        while not wanted(frame := self.frame()):
            pass
        return frame

    def close_code(self):
        while not isinstance(event := self.next_event(), events.CloseConnection):
            pass
        return event.code


def fill_past_socket_buffers(service, directory):
    """Add todos until a snapshot is 12 MB, more than the kernel will hold for a peer that does not read."""
    todos = [{"title": "large", "note": "x" * 50_000, "workspace": str(directory), "parked": True}] * 120
    for _ in range(2):
        assert service.post("createMany", todos=todos)["ok"]
