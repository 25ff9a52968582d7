import argparse
import sys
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


def play_many(seeds):
    failures, seen = [], Counter()
    with ProcessPoolExecutor() as pool:
        for failure, contents in pool.map(report, seeds, chunksize=10):
            failures += [failure] if failure else []
            seen += contents
    return failures, seen


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation")
    parser.add_argument("--seeds", type=int, default=300)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--replay", type=int, metavar="SEED")
    options = parser.parse_args()
    if options.replay is not None:
        referee = play(options.replay)
        print("\n".join(referee.trace + referee.violations))
        return bool(referee.violations)
    failures, seen = play_many(range(options.first, options.first + options.seeds))
    print(*failures, dict(sorted(seen.items())), f"{options.seeds} seeds, {len(failures)} with a violation", sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
