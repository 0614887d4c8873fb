"""One key per customer, for their notes, cards and audit details. Erasure destroys it."""

import os
from base64 import b64decode, b64encode
from collections.abc import Sequence

from redis.asyncio import Redis

from bot.privacy.keyring import Keyring, Sealer, Unreadable
from bot.storage.keys import key


class CustomerKeys:
    def __init__(self, redis: Redis, keyring: Keyring) -> None:
        self._redis = redis
        self._keyring = keyring

    def reference(self, customer_id: str) -> str:
        """What stands for a customer in Redis: an id can hold a name."""
        return self._keyring.keyed(self._keyring.digest("customer", customer_id)[:32])

    async def seal(self, reference: str, plain: str, keep_seconds: int) -> str:
        name = key("customer-key", reference)
        async with self._redis.pipeline(transaction=True) as batch:
            batch.set(name, self._keyring.seal(os.urandom(32), name), nx=True, ex=keep_seconds)
            batch.expire(name, keep_seconds, gt=True)
            batch.get(name)
            *_, wrapped = await batch.execute()
        sealed = Sealer([self._keyring.open(wrapped, name)]).seal(plain.encode(), reference)
        return b64encode(sealed).decode()

    async def open(self, reference: str, sealed: str) -> str | None:
        """None once the customer has been erased."""
        return (await self.open_all(reference, [sealed]))[0]

    async def open_all(self, reference: str, sealed: Sequence[str]) -> list[str | None]:
        name = key("customer-key", reference)
        wrapped = await self._redis.get(name) if sealed else None
        sealer = Sealer([self._keyring.open(wrapped, name)] if isinstance(wrapped, bytes) else [])

        def opened(each: str) -> str | None:
            try:
                return sealer.open(b64decode(each), reference).decode()
            except (Unreadable, ValueError):
                return None

        return list(map(opened, sealed))

    async def destroy(self, reference: str) -> bool:
        """False when there was none."""
        return bool(await self._redis.delete(key("customer-key", reference)))
