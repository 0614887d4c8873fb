"""The rules and documents that approvers changed in Slack. Redis keeps them, and each worker follows."""

import asyncio
import hashlib
import secrets
from pathlib import Path
from typing import Any

import structlog
from pydantic import BaseModel
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.config.policy import Adjusted, PolicyFile
from bot.knowledge import KnowledgeBase
from bot.privacy.keyring import Keyring
from bot.runtime.errors import SetupError
from tools import StorageError

log = structlog.get_logger()

FOLLOW_SECONDS = 1.0
MOST_DOCUMENTS = 100

_KEY = "cs:{adjustments}:all"
_DOCUMENT = "document:"


class Written(BaseModel, frozen=True):
    name: str
    text: str  # empty once it is removed
    revision: str


def document_id(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]


class Adjustments:
    def __init__(
        self, redis: Redis, keyring: Keyring, policy: PolicyFile, knowledge: KnowledgeBase, data_dir: Path
    ) -> None:
        self._redis = redis
        self._keyring = keyring
        self._policy = policy
        self._knowledge = knowledge
        self._folder = data_dir / "documents-from-slack"
        self._documents: dict[str, Written] = {}
        self._revision: bytes | None = None
        self._catching_up = asyncio.Lock()

    async def set_rules(self, rules: Adjusted, user: str) -> None:
        signed = rules.after(self._policy.adjusted, user, self._policy.on_file)
        await self._store("rules", signed.model_dump_json())

    async def set_document(self, name: str, text: str) -> None:
        written = Written(name=name, text=text, revision=secrets.token_hex(8))
        await self._store(_DOCUMENT + document_id(name), written.model_dump_json())

    def has_room_for(self, name: str) -> bool:
        return name in self._documents or len(self._documents) < MOST_DOCUMENTS

    def text_of(self, name: str) -> str:
        """As it was typed, unless a file has taken its place since."""
        origin = next((each.origin for each in self._knowledge.documents() if each.name == name), None)
        if name in self._documents and origin == str(self._file(name).resolve()):
            return self._documents[name].text
        return self._knowledge.text_of(name) if origin else ""

    async def read_rules(self) -> None:
        """Without the documents, which take a while to index."""
        sealed: Any = await self._redis.hget(_KEY, "rules")
        if sealed:
            self._policy.adjust(Adjusted.model_validate_json(self._keyring.open(sealed, _KEY)))

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(FOLLOW_SECONDS)
            try:
                await self.catch_up()
            except RedisError:
                log.warning("changed rules not read: Redis is away")

    async def catch_up(self) -> None:
        async with self._catching_up:
            if await self._redis.hget(_KEY, "revision") == self._revision:
                return
            stored: Any = await self._redis.hgetall(_KEY)
            revision = stored.pop(b"revision", None)
            opened = {name.decode(): self._keyring.open(sealed, _KEY) for name, sealed in stored.items()}
            self._policy.adjust(Adjusted.model_validate_json(opened.pop("rules", "{}")))
            self._documents = {each.name: each for each in map(Written.model_validate_json, opened.values())}
            for written in self._documents.values():
                try:
                    await self._apply(written)
                except (SetupError, StorageError, OSError) as error:
                    log.error("document from Slack not applied", cause=str(error))
            self._revision = revision

    async def _store(self, field: str, value: str) -> None:
        sealed = self._keyring.seal(value.encode(), _KEY)
        await self._redis.hset(_KEY, mapping={field: sealed, "revision": secrets.token_hex(8)})
        await self.catch_up()

    def _file(self, name: str) -> Path:
        return self._folder / f"{document_id(name)}.md"

    async def _apply(self, written: Written) -> None:
        """Once for each data folder, so that a later `countersign kb` command there is not undone."""
        file = self._file(written.name)
        applied = file.with_suffix(".applied")
        if applied.exists() and applied.read_text() == written.revision:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        # Another worker on this host may be reading the file just now.
        draft = file.with_suffix(f".{secrets.token_hex(4)}")
        draft.write_text(written.text, "utf-8")
        draft.replace(file)
        if written.text:
            await self._knowledge.add_file(file, name=written.name)
        else:
            await asyncio.to_thread(self._knowledge.remove, written.name)
        applied.write_text(written.revision)
