"""A queue's end of its conversation with occupancy: what it has claimed, and what it was last told of that."""

from dsh_queue.actors.neighbours import Neighbours
from dsh_queue.actors.occupancy import Claimed, ClaimUpdated
from dsh_queue.actors.rules.scheduling.leases import Claim, ClaimStatus
from dsh_queue.actors.runtime.mailbox import Signals


class Claimant:
    def __init__(self, key: str, near: Neighbours, listener: Signals[ClaimUpdated]) -> None:
        self.claim: Claim | None = None
        self.claim_status: ClaimStatus | None = None
        self._key, self._listeners = key, listener
        self._occupancy, self._new_ticket = near.occupancy, near.context.new_id
        self._ticket = ""

    def start_over(self) -> None:
        """The next claim goes to the back of the line, and late news of this one is ignored."""
        self._ticket, self.claim_status = "", None

    def hear(self, update: ClaimUpdated) -> None:
        if update.ticket == self._ticket:
            self.claim_status = update.claim_status

    async def want(self, directory: str, session_id: str = "", *, probe: bool = False) -> None:
        if not (self._ticket and self.claim and self.claim.directory == directory):
            self._ticket, self.claim_status = self._new_ticket(), None
        await self._state(Claim(self._ticket, directory, session_id, probe))

    async def withdraw(self) -> None:
        self.start_over()
        await self._state(None)

    async def _state(self, claim: Claim | None) -> None:
        if claim != self.claim:
            await self._occupancy.mailbox.send(Claimed(self._key, claim, self._listeners))
            self.claim = claim
