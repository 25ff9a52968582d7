import gc
import math

import pytest

from dsh_queue.actors.runtime import collector


@pytest.mark.parametrize(("slow_seconds", "generation", "freezes"), [(-1, 2, 1), (-1, 1, 0), (math.inf, 2, 0)])
def test_only_what_survives_a_slow_full_collection_is_frozen(monkeypatch, slow_seconds, generation, freezes):
    calls = []
    monkeypatch.setattr(collector, "SLOW_SECONDS", slow_seconds)
    monkeypatch.setattr(gc, "freeze", lambda: calls.append("freeze"))
    callback = collector.FreezeAfterSlowCollections()
    for phase in ("start", "stop"):
        callback(phase, {"generation": generation})
    assert len(calls) == freezes
