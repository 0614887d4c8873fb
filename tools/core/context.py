"""Everything that a tool can reach."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal, Protocol
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from tools.model.helpdesk import Helpdesk
from tools.model.shop import ShopReader
from tools.rules.settings import Rules


class Team(Protocol):
    async def hand_off(self, asked: str, found: str, tried: str) -> bool:
        """Tell the people who take over. False when nobody is configured."""


@dataclass(frozen=True)
class Passage:
    source: str  # the document's title, and the heading or row
    text: str
    link: str | None = None


class Knowledge(Protocol):
    def is_empty(self) -> bool:
        """True until a document has been added."""

    async def search(self, query: str, limit: int) -> list[Passage]:
        """The passages that answer the query, best first. Empty when nothing fits."""


class Remembered(BaseModel, frozen=True):
    """A note or past case. The bot hands it over scrubbed, so no field is marked as personal."""

    text: str
    on: str
    about: str


class Notes(Protocol):
    async def remember(
        self, fact: str, scope: Literal["customer", "channel"] | None, replaces: str | None
    ) -> Literal["customer", "channel"]:
        """Returns whose note it became. Raises `Refusal` for what staff did not say."""

    async def recall(self, query: str) -> list[Remembered]: ...


@dataclass(frozen=True)
class Context:
    shop: ShopReader
    rules: Rules
    now: datetime
    helpdesk: Helpdesk
    team: Team
    request_id: str  # the same when a turn is retried
    knowledge: Knowledge | None = None
    notes: Notes | None = None
    origin: str = ""  # a link to the request
    sends_mail: bool = False  # a reply can leave without a ticket

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.shop.abilities.time_zone)

    @property
    def today(self) -> date:
        return self.now.astimezone(self.zone).date()
