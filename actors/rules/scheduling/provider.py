"""The board-wide hold: when the provider refuses one todo it would refuse them all, so all wait and one probes."""

from dataclasses import replace

from dsh_queue.actors.rules.record import Millis
from dsh_queue.actors.rules.settings import BoardState, ProviderHold

NO_KEY = "MISSING_CREDENTIAL"
ACCOUNT_CODES = frozenset({NO_KEY, "INVALID_CREDENTIAL", "AUTH", "QUOTA", "ACCOUNT_QUOTA", "RATE_LIMIT", "TRANSPORT"})
"""Never the todo's doing. `TRANSPORT` is a provider that cannot be reached, as when the network is down."""
FAULT_CODES = frozenset({"SERVER", "TIMEOUT"})
"""Usually the provider's doing, but one todo can provoke them every time."""
FAULTS_BEFORE_FAILING = 5

FIRST_RETRY_MS = 30_000
LONGEST_RETRY_MS = 15 * 60_000


def refused(board: BoardState, code: str, message: str, now: Millis, *, was_probe: bool) -> BoardState:
    if board.hold and not was_probe:
        return board  # it was already running when the hold began, so it says nothing new
    probes = board.hold.probes + 1 if board.hold else 0
    delay = min(FIRST_RETRY_MS << min(probes, 10), LONGEST_RETRY_MS)
    since = board.hold.since if board.hold else now
    return replace(
        board, hold=ProviderHold(since=since, code=code, message=message, retry_at=now + delay, probes=probes)
    )


def retry_now(board: BoardState, now: Millis) -> BoardState:
    return replace(board, hold=replace(board.hold, retry_at=now)) if board.hold else board
