"""The floor for fan-out: quart-trio sending each POSTed body to every websocket, saving nothing."""

import re
import sys
from functools import partial
from pathlib import Path

import trio
from hypercorn.config import Config
from hypercorn.trio import serve
from quart import request, websocket
from quart_trio import QuartTrio

from tests.support.process import Process, clean_environment

app, outboxes = QuartTrio(__name__), set()


@app.post("/api")
async def broadcast():
    text = await request.get_data(as_text=True)
    for outbox in outboxes:
        outbox.send_nowait(text)
    return {"ok": True}


@app.websocket("/ws")
async def subscribe():
    outbox, frames = trio.open_memory_channel(100)
    outboxes.add(outbox)
    try:
        await websocket.send("{}")
        async for text in frames:
            await websocket.send(text)
    finally:
        outboxes.remove(outbox)


class BareBroadcast(Process):
    def start(self):
        command, root = [sys.executable, "-m", __name__], Path(__file__).parents[2]
        origin = self._spawn(command, env=clean_environment(), cwd=root, ready=re.compile(r"http(\S+)\n").search)[1]
        self.url, self.ws_url, self.headers = f"http{origin}/", f"ws{origin}/ws", {}
        return self


async def main():
    async with trio.open_nursery() as nursery:
        (url,) = await nursery.start(partial(serve, app, Config.from_mapping(bind="127.0.0.1:0", loglevel="ERROR")))
        print(url, flush=True)


if __name__ == "__main__":
    trio.run(main)
