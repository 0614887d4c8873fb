"""What the guided driver needs of a small model."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol, TypedDict


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class Completion(NamedTuple):
    text: str
    input_tokens: int
    output_tokens: int


class Engine(Protocol):
    """`choose` and `embed` raise ModelUnavailable, and stop working when they are cancelled."""

    @property
    def name(self) -> str: ...

    async def start(self) -> None: ...

    async def choose(self, chat: Sequence[ChatMessage], options: Sequence[str]) -> Completion:
        """The assistant's next message, under a grammar that allows only `options`."""

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A vector of length one for each text."""

    async def close(self) -> None: ...
