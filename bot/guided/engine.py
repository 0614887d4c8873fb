"""What the guided driver needs of a small model."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol, TypedDict

from bot.ml.embedding import Vectors


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class Completion(NamedTuple):
    text: str
    input_tokens: int
    output_tokens: int


class Engine(Protocol):
    """`choose` raises ModelUnavailable, and stops working when it is cancelled."""

    @property
    def name(self) -> str: ...

    @property
    def can_embed(self) -> bool:
        """`embed` would not have to wait for a download."""

    async def start(self) -> None: ...

    async def choose(self, chat: Sequence[ChatMessage], options: Sequence[str]) -> Completion:
        """The assistant's next message, under a grammar that allows only `options`."""

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length one for each text."""

    async def close(self) -> None: ...
