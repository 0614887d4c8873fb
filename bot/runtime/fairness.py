"""Taking turns, so that one person's flood of requests does not hold up everyone else's."""

import asyncio
from collections import deque
from contextvars import ContextVar

# Whose job the current task is doing. The worker sets it.
serving: ContextVar[str] = ContextVar("serving", default="")


class FairLock:
    """A lock that goes round the people who wait for it, and gives each one turn at a time."""

    def __init__(self) -> None:
        self._held = False
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}

    async def __aenter__(self) -> None:
        if not self._held:
            self._held = True
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(serving.get(), deque()).append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # the turn came in the same instant
                self._pass_on()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._pass_on()

    def _pass_on(self) -> None:
        while self._waiting:
            person = next(iter(self._waiting))
            turns = self._waiting.pop(person)
            turn = turns.popleft()
            if turns:
                self._waiting[person] = turns
            if not turn.done():
                turn.set_result(None)
                return
        self._held = False
