"""What the HTTP client needs to know of a wire format."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

from bot.config.settings import ModelApi
from bot.models.protocol import Prompt, Reply
from bot.models.usage import Tokens

Json = dict[str, Any]

OUTPUT_TOKENS = 16_000  # thinking counts too
_LEAST_OUTPUT_TOKENS = 4_000
_LIMITS = ("max_completion_tokens", "max_output_tokens", "max_tokens")
_TOO_HIGH = re.compile("too (large|big|high)|range|at most|less than|greater than|exceed|<=", re.IGNORECASE)
_BREAKPOINT = "prompt_cache_breakpoint"


class Api(ABC):
    """One instance serves one endpoint, and remembers what that server has refused."""

    name: ClassVar[ModelApi]
    defaults: ClassVar[Json]
    takes_temperature: ClassVar[bool] = True

    def __init__(self) -> None:
        self.learned: Json = {}  # request fields that this server insists on; None leaves one out
        self._refuses_breakpoints = False

    def headers(self, key: str | None) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def request(self, prompt: Prompt, fields: Json) -> Json:
        """The body: the prompt, and `fields` such as the model's name and the output limit."""

    @abstractmethod
    def join(self, events: Iterable[Json]) -> Json:
        """A stream as the body that the same reply has unstreamed, so no placeholder is seen in halves."""

    @abstractmethod
    def text_in(self, event: Json) -> str:
        """What one event of a stream adds to the reply's text."""

    @abstractmethod
    def read(self, answer: Json, sent: Json) -> tuple[Reply, Tokens]:
        """Raises Failure unless the reply is whole: a call cut short could parse, with items missing."""

    def learn(self, complaint: str, sent: Json) -> None:
        """Change later requests to suit a refusal, where it says how."""
        self.leave_out(complaint, sent, "temperature")

    def lower_limit(self, complaint: str, sent: Json) -> bool:
        """Halves an output limit that is more than the model, or what is left of its context, allows."""
        for field in _LIMITS:
            limit = sent.get(field)
            if not isinstance(limit, int) or limit <= _LEAST_OUTPUT_TOKENS:
                continue
            if re.search(rf"\b{limit}\b", complaint) or (field in complaint and _TOO_HIGH.search(complaint)):
                self.learned[field] = limit // 2
                return True
        return False

    def cacheable(self, instructions: str, kind: str, fields: Json) -> list[Json] | None:
        """A marked block, for GPT-5.6 and later: they find a cached prefix only where a mark ends it."""
        version = re.search(r"\bgpt-(\d)(?!\d)(?:\.(\d+))?", fields.get("model", ""))
        if self._refuses_breakpoints or not version or (int(version[1]), int(version[2] or 0)) < (5, 6):
            return None
        return [{"type": kind, "text": instructions, _BREAKPOINT: {"mode": "explicit"}}]

    def leave_out(self, complaint: str, sent: Json, *fields: str) -> None:
        self._refuses_breakpoints |= _BREAKPOINT in complaint
        self.learned |= {field: None for field in fields if field in complaint and field in sent}
