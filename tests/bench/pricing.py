"""What each of our requests costs DSH, and so the many-workspace benchmark.

Several copies of the bare client play the same todos, each adding one thing that the service does. DSH has one core
and is the bottleneck, so the figure to add up is its CPU time for each todo. Two add nothing, which shows the noise.
"""

import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, aclosing, contextmanager
from functools import partial

import trio

from dsh_queue.actors.dsh.http_transport import HttpTransport
from dsh_queue.api.demo.scripted_model import ScriptedModel
from tests.bench.meters import cpu_seconds
from tests.bench.real_dsh import CONCURRENCY, Contest, prompt_for
from tests.simulation.crowd import make_directories
from tests.support import RealDsh

OWN_ID, FOLLOWING = "choosing the session's id", "following each session"
STREAMS = {"control stream": "session/control", "workspace stream": "workspace/follow"}
EXTRAS = (OWN_ID, *STREAMS, FOLLOWING)
CLIENTS = {"bare": (), **{extra: (extra,) for extra in EXTRAS}, "all four": EXTRAS, "bare again": ()}
PLAYERS = (*CLIENTS, "the service")


async def play(dsh, link_file, queues, extras):
    running, idle, slots = defaultdict(trio.Event), defaultdict(trio.Event), trio.Semaphore(CONCURRENCY)

    async def open_stream(stream_id, endpoint, **args):
        await socket.send({"type": "open", "streamId": stream_id, "endpoint": endpoint, "payload": {"args": args}})

    async def listen():
        while True:
            match (await socket.receive()).get("value"):
                case {"event": "api-session/status", "args": [session_id, is_running]}:
                    (running if is_running else idle)[session_id].set()

    async def call(endpoint, **request):
        return await transport.call(endpoint, {"request": request})

    async def work(directory, titles):
        workspace = None
        for title in titles:
            async with slots:
                workspace = workspace or (await call("workspace/create", path=directory))["workspace"]
                own_id = {"sessionId": f"session-{uuid.uuid4()}"} if OWN_ID in extras else {}
                session_id = (await call("session/create", workspaceId=workspace["workspaceId"], **own_id))["sessionId"]
                await call("session/rename", sessionId=session_id, title=title)
                content = [{"type": "text", "text": prompt_for(title, directory)}]
                await call("session/prompt", sessionId=session_id, requestId=title, mode="queue", content=content)
                if FOLLOWING in extras:
                    await running[session_id].wait()
                    request = {"address": {"kind": "session", "sessionId": session_id}, "maxMessages": 10}
                    await open_stream(stream_id := uuid.uuid4().hex, "session/follow", request=request)
                await idle[session_id].wait()
                if FOLLOWING in extras:
                    await socket.send({"type": "cancel", "streamId": stream_id})

    async with aclosing(HttpTransport(link_file)) as transport:
        transport.point_at(dsh.launch_url)
        async with transport.connect() as socket, trio.open_nursery() as listening:
            await open_stream("events", "$events")
            await socket.receive()
            for name in STREAMS.keys() & extras:
                await open_stream(name, STREAMS[name])
            listening.start_soon(listen)
            async with trio.open_nursery() as workers:
                for directory, titles in queues.items():
                    workers.start_soon(work, directory, titles)
            listening.cancel_scope.cancel()


def prices(folder, quick):
    """Everyone plays at the same time, each on a fresh DSH, so that a busy machine slows them all alike."""
    workspaces = 16 if quick else 50
    with ExitStack() as stack, ThreadPoolExecutor(len(PLAYERS)) as threads:
        ready = [stack.enter_context(_player(folder / str(n), name, workspaces)) for n, name in enumerate(PLAYERS)]
        playing = [threads.submit(each) for each in ready]
        cpu_ms = {name: each.result() for name, each in zip(PLAYERS, playing, strict=True)}
    return {"DSH's CPU, ms a todo": cpu_ms}


@contextmanager
def _player(folder, name, workspaces):
    """Gives a function that plays the todos, and returns DSH's CPU time for each in milliseconds."""
    folder.mkdir(parents=True)
    with ScriptedModel() as model, RealDsh(folder / "dsh", model) as dsh, ExitStack() as stack:
        contest = Contest(folder, model, dsh)
        contest.bare(contest.queues([str(folder)], 3))
        queues = contest.queues(make_directories(folder, workspaces), 4)
        if name in CLIENTS:
            run = partial(trio.run, play, dsh, folder / "link.json", queues, CLIENTS[name])
        else:
            run = partial(contest.run_on, stack.enter_context(contest.service(queues, checkpoints=False)), queues)

        def measure():
            before = cpu_seconds(dsh)
            run()
            return round((cpu_seconds(dsh) - before) * 1000 / (workspaces * 4), 1)

        yield measure
