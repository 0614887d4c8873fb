"""Answers to a command or a click, given in the acknowledgement or through its `response_url`."""

import secrets
import time
from dataclasses import dataclass, field

from bot.fake_slack.delivery import Delivery
from bot.fake_slack.directory import BOT, Directory, Json
from bot.fake_slack.errors import Refused
from bot.fake_slack.history import History
from bot.fake_slack.installation import Installation
from bot.fake_slack.message import Message, content_from
from bot.fake_slack.posting import Posting

PATH = "/workspace/respond/"
_MOST_USES = 5


@dataclass
class Occasion:
    """What is being answered: a click on `clicked`, the command `typed`, or a shortcut."""

    user_id: str
    channel_id: str
    clicked: Message | None = None
    typed: Message | None = None
    uses: int = 0
    began_at: float = field(default_factory=time.monotonic)


class Responses:
    def __init__(
        self,
        installation: Installation,
        directory: Directory,
        history: History,
        posting: Posting,
        delivery: Delivery,
    ) -> None:
        self._directory = directory
        self._installation = installation
        self._history = history
        self._posting = posting
        self._delivery = delivery
        self._occasions: dict[str, Occasion] = {}

    def new_url(self, occasion: Occasion) -> str:
        key = secrets.token_urlsafe(24)
        url = self._installation.url(PATH + key)
        self._occasions[key] = occasion
        return url

    def use_url(self, key: str, body: Json) -> None:
        occasion = self._occasions.get(key)
        if occasion is None:
            raise Refused("invalid_url")
        if time.monotonic() - occasion.began_at > self._installation.response_url_seconds:
            raise Refused("expired_url")
        if occasion.uses >= _MOST_USES:
            raise Refused("used_url", f"a response_url can be used {_MOST_USES} times")
        if self._directory.channels[occasion.channel_id].archived:
            raise Refused("channel_is_archived")
        occasion.uses += 1
        self.answer(occasion, body)

    def answer(self, occasion: Occasion, body: Json) -> None:
        self._delivery.send_in_background(self._apply(occasion, body))

    def _apply(self, occasion: Occasion, body: Json) -> list[Json]:
        original = occasion.clicked if occasion.clicked and not occasion.clicked.deleted else None
        if _is_true(body.get("delete_original")):
            return self._posting.remove(original) if original else []
        content = content_from(body)
        # An answer to a click takes the clicked message's place unless it says otherwise.
        if original and _is_true(body.get("replace_original", True)):
            return self._posting.revise(original, content)
        public = body.get("response_type") == "in_channel"
        if public and occasion.typed:
            self._history.add(occasion.typed)
            occasion.typed = None
        root = self._history.root_of(occasion.channel_id, str(body.get("thread_ts")))
        reader = None if public else occasion.user_id
        thread_ts = root.ts if root else None
        return self._posting.post(
            self._posting.draft(BOT.id, occasion.channel_id, content, thread_ts, reader)
        )


def _is_true(value: object) -> bool:
    return value in (True, "true")
