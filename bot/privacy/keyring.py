"""The keys that derive from COUNTERSIGN_SECRET, and their rotation."""

import hmac
import json
import os
from collections.abc import Sequence
from itertools import accumulate

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from redis.asyncio import Redis

from bot.runtime.errors import SetupError

RECORD = "cs:keyring"
_VERSION = b"\x01"
_NONCE_BYTES = 12
_WRONG_SECRET = (
    "COUNTERSIGN_SECRET is not the secret that this Redis's records were sealed with: put that one back "
    "or, to rotate, start once with it in COUNTERSIGN_PREVIOUS_SECRET."
)


class Unreadable(Exception):
    """Sealed bytes were changed, moved to another record, or sealed under a key that is gone."""


class Sealer:
    """Authenticated encryption. It seals under the first key and opens under any."""

    def __init__(self, keys: Sequence[bytes]) -> None:
        self._ciphers = [AESGCM(key) for key in keys]

    def seal(self, plain: bytes, purpose: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return _VERSION + nonce + self._ciphers[0].encrypt(nonce, plain, purpose.encode())

    def open(self, sealed: bytes, purpose: str) -> bytes:
        nonce, body = sealed[1 : 1 + _NONCE_BYTES], sealed[1 + _NONCE_BYTES :]
        for cipher in self._ciphers:
            try:
                return cipher.decrypt(nonce, body, purpose.encode())
            except (InvalidTag, ValueError):
                continue
        raise Unreadable


class Keyring(Sealer):
    """The current secret's key, then those of the secrets before it.

    A digest can't be undone, so a stored one is keyed anew by taking its digest under the new key. `naming`
    lists the keys that stored digests have passed through, oldest first.
    """

    def __init__(self, keys: Sequence[bytes], naming: Sequence[bytes] = ()) -> None:
        super().__init__(keys)
        self._keys = list(keys)
        self._naming = list(naming or keys[-1:])
        self._digest_keys = [hmac.digest(each, b"digests", "sha256") for each in self._naming]

    def digest(self, purpose: str, value: str) -> str:
        """The same under every secret. Pass it through `keyed` if it stands for a person."""
        return _mac(self._digest_keys[0], f"{purpose}\0{value}")

    def keyed(self, digest: str) -> str:
        """As it is stored under the current secret."""
        return self.as_ever_keyed(digest)[-1]

    def as_ever_keyed(self, digest: str) -> list[str]:
        """As it was stored under each secret, oldest first."""
        return list(accumulate(self._digest_keys[1:], lambda d, key: _mac(key, d)[: len(d)], initial=digest))

    def keyed_anew(self, stored: str) -> str:
        """What `keyed` gives now for a digest that was stored before the last rotation."""
        return _mac(self._digest_keys[-1], stored)[: len(stored)]

    def sign(self, purpose: str, value: str) -> str:
        return _mac(self._digest_keys[-1], f"{purpose}\0{value}")

    @property
    def is_renewed(self) -> bool:
        """Whether all that is stored has been sealed and keyed under the current secret."""
        return self._naming[-1] == self._keys[0]

    def renewed(self) -> "Keyring":
        return Keyring(self._keys, [*self._naming, self._keys[0]])

    def as_record(self) -> bytes:
        retired, naming = ([each.hex() for each in keys] for keys in (self._keys[1:], self._naming))
        return self.seal(
            json.dumps({"retired": retired, "naming": naming} if retired else []).encode(), RECORD
        )


def _mac(key: bytes, text: str) -> str:
    return hmac.digest(key, text.encode(), "sha256").hex()


def derive_key(secret: str) -> bytes:
    return HKDF(SHA256(), length=32, salt=b"countersign", info=b"sealing").derive(secret.encode())


async def open_keyring(redis: Redis, secret: str, previous_secret: str | None = None) -> Keyring:
    """Redis holds the retired keys, sealed under the current one. Opening them proves the secret."""
    await redis.set(RECORD, Keyring([derive_key(secret)]).as_record(), nx=True)
    record = await redis.get(RECORD)
    assert isinstance(record, bytes)
    keyring = _from_record(record, secret, previous_secret)
    if not _opens(record, secret):
        await redis.set(RECORD, keyring.as_record())
    return keyring


async def check_secret(redis: Redis, secret: str, previous_secret: str | None = None) -> bool:
    """Raises as `open_keyring` would, but changes nothing. True if opening would rotate the secret."""
    if not isinstance(record := await redis.get(RECORD), bytes):
        return False
    _from_record(record, secret, previous_secret)
    return not _opens(record, secret)


def _opens(record: bytes, secret: str) -> bytes | None:
    try:
        return Sealer([derive_key(secret)]).open(record, RECORD)
    except Unreadable:
        return None


def _from_record(record: bytes, secret: str, previous_secret: str | None) -> Keyring:
    keys = []
    for each in filter(None, (secret, previous_secret)):
        keys.append(derive_key(each))
        if plain := _opens(record, each):
            stored = json.loads(plain)
            if isinstance(stored, list):  # never keyed anew
                stored = {"retired": stored, "naming": []}
            retired, naming = (list(map(bytes.fromhex, stored[name])) for name in ("retired", "naming"))
            return Keyring([*keys, *retired], naming)
    raise SetupError(_WRONG_SECRET)
