"""A reverse proxy in front of one service, which can also go silent as a dead network does."""

import re
import socket
import socketserver
import threading
from contextlib import suppress

SUB_PATH = "/tools/night/"


class Proxy(socketserver.ThreadingTCPServer):
    """Serves the board at SUB_PATH. As a browser's HTTP proxy it does so under whatever host name is asked for."""

    daemon_threads = True

    def __init__(self, service):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.service = service
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.login_path = f"{SUB_PATH}?token={service.token}"
        self.strays = []
        self.silent = False
        """While true, every connection that is used swallows all it is sent from then on, and stays open."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Connection(socketserver.StreamRequestHandler):
    rbufsize = 0
    dead = False

    def handle(self):
        head = self._read_head()
        if head.startswith("CONNECT "):  # how a browser sends a websocket through a proxy
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            head = self._read_head()
        head, found = re.subn(rf"^(\w+) (?:http://[^/]+)?{SUB_PATH}", r"\1 /dsh-todo-queue/", head)
        if not found:
            self.server.strays += head.splitlines()[:1]
            return
        # One request a connection, so that each has its path rewritten.
        head = re.sub(r"(?im)^(proxy-)?connection: keep-alive", "Connection: close", head)
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.service.port)) as upstream:
            self._pass_on(head.encode("latin-1"), upstream)
            threading.Thread(target=self._pump, args=(upstream, self.connection), daemon=True).start()
            self._pump(self.connection, upstream)

    def _read_head(self):
        lines = iter(self.rfile.readline, b"")
        head = b""
        while not head.endswith(b"\r\n\r\n") and (line := next(lines, None)):
            head += line
        return head.decode("latin-1")

    def _pass_on(self, data, target):
        self.dead |= self.server.silent
        if not self.dead:
            target.sendall(data)

    def _pump(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                self._pass_on(data, target)
            if not self.dead:
                target.shutdown(socket.SHUT_RDWR)
