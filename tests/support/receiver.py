"""A stand-in on loopback for a webhook or a notification service."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.waiting import eventually


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        status, answer = self.server.answers.get(self.path, (200, "{}"))
        self.server.posts.append((self.path, body))
        self.send_response(status)
        self.send_header("content-length", len(answer.encode()))
        self.end_headers()
        self.wfile.write(answer.encode())

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.posts = []
        self.answers = {}
        """A status and a body for each path. Any other path answers 200."""

    def bodies(self, path, count=1):
        """What has been posted to `path`, once that is at least `count` bodies."""
        eventually(lambda: sum(each == path for each, _ in self.posts) >= count, lambda: f"{path} in {self.posts}")
        return [body for each, body in self.posts if each == path]


@contextmanager
def open_receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
