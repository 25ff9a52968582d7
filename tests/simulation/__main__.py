import argparse
import sys

from tests.simulation.night import play
from tests.simulation.seeds import play_many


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
