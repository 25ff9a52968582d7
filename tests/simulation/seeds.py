"""Playing many seeded nights, on every core."""

import gc
import multiprocessing
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.simulation.night import play


def report(seed):
    """What went wrong in one night, with the command that replays it, and what the night contained."""
    try:
        referee = play(seed)
        violations, seen = referee.violations, referee.seen
    except Exception as error:
        violations, seen = [repr(error)], Counter()
    return violations and f"{violations[0]}\n  replay: python -m tests.simulation --replay {seed}", seen


def _collect_garbage_less_often():
    """A night makes many short-lived objects, and collecting them takes a fifth of its time."""
    gc.freeze()
    gc.set_threshold(50_000)


def play_many(seeds):
    failures, seen = [], Counter()
    # Not forked: a pytest worker has threads, and a forked child would inherit the locks that they hold.
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(mp_context=spawn, initializer=_collect_garbage_less_often) as pool:
        for failure, contents in pool.map(report, seeds, chunksize=10):
            failures += [failure] if failure else []
            seen += contents
    return failures, seen
