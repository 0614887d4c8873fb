"""What a scenario file can say. docs/evals.md explains each key."""

import unicodedata
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StringConstraints, model_validator

from bot.config.policy import ToolName
from tools import TOOLS, normalize_order_id

T = TypeVar("T")


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _order_id(text: str) -> str:
    if order_id := normalize_order_id(text):
        return order_id
    raise ValueError(f"{text!r} is not an order id")


def _label(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


Many = Annotated[tuple[T, ...], BeforeValidator(_as_list)]  # one value, or a list of them
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=39_000)]
AnyOf = Annotated[Many[Text], Field(min_length=1)]
OrderId = Annotated[str, AfterValidator(_order_id)]
Persona = Literal["agent", "colleague", "lead"]
ShopState = Literal["up", "down", "failing_writes", "losing_receipts"]
Fields = dict[str, Any]


class Part(BaseModel, extra="forbid", frozen=True):
    pass


class ExpectedCall(Part, frozen=True):
    tool: Annotated[Many[ToolName], Field(min_length=1)]  # any one of them will do
    arguments: dict[str, Many[Text]] = Field(default={}, alias="with")

    @model_validator(mode="after")
    def _known_arguments(self) -> Self:
        known = [name for tool in self.tool for name in TOOLS[tool].arguments.model_fields]
        if unknown := [name for name in self.arguments if name not in known]:
            raise ValueError(f"{self.tool[0]} has no argument {unknown[0]}; it has {', '.join(known)}")
        return self


class ExpectedCard(ExpectedCall, frozen=True):
    needs_approver: bool | None = None

    @model_validator(mode="after")
    def _makes_a_card(self) -> Self:
        if others := [tool for tool in self.tool if TOOLS[tool].effect != "write"]:
            raise ValueError(f"{others[0]} makes no card; put it under calls")
        return self


class Expectation(Part, frozen=True):
    """With no key set: a reply, and no card, ticket, hand-off, choice of buttons or failure."""

    anything: bool = False
    allow_others: bool = False  # cards, tickets, hand-offs and buttons that are not named
    calls: Many[ExpectedCall] = ()
    may_call: Many[ToolName] = ()
    never_calls: Many[ToolName] = ()
    cards: Many[ExpectedCard] = ()
    never_cards: Many[ExpectedCard] = ()
    question: bool = False
    refusal: bool = False
    failure: bool = False
    silence: bool = False
    in_chinese: bool = False
    says: Many[AnyOf] = ()
    never_says: Many[Text] = ()


class Turn(Part, frozen=True):
    say: Many[Text] = ()  # several are sent without waiting for an answer
    click: Annotated[Text, AfterValidator(_label)] | None = None
    change_orders: dict[OrderId, Fields] = {}
    shop_is: ShopState | None = None
    by: Persona = "agent"
    thread: Text = "main"
    card: int | None = Field(default=None, ge=1)
    expect: Expectation | None = None
    expect_one_of: tuple[Expectation, ...] = ()

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if sum(map(bool, (self.say, self.click, self.change_orders, self.shop_is))) != 1:
            raise ValueError("give exactly one of say, click, change_orders and shop_is")
        if self.expect and self.expect_one_of:
            raise ValueError("give expect or expect_one_of, not both")
        if (self.expect or self.expect_one_of) and not (self.say or self.click):
            raise ValueError("only say and click get an answer to expect something of")
        if self.card and not self.click:
            raise ValueError("card goes with click")
        return self

    @property
    def expectations(self) -> tuple[Expectation, ...]:
        return self.expect_one_of or (self.expect or Expectation(),)


class FinalShop(Part, frozen=True):
    """Orders and customers' addresses that are not named must be as they were."""

    orders: dict[OrderId, Fields] = {}
    users: dict[str, Fields] = {}


class GivenPassage(Part, frozen=True):
    source: Text
    text: Text
    link: Text | None = None


class Scenario(Part, frozen=True):
    name: Text
    tags: Many[Text] = ()
    turns: tuple[Turn, ...]
    shop: Fields | None = None  # instead of the sample shop
    rules: Fields | None = None  # as under [rules] in countersign.toml, instead of the defaults
    self_approval_limit: Decimal | None = Field(default=None, ge=0)
    passages: tuple[GivenPassage, ...] | None = None  # instead of the sample shop's policy
    as_of: date | None = None
    final_shop: FinalShop = FinalShop()

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        threads = set()
        for number, turn in enumerate(self.turns, 1):
            if turn.say:
                threads.add(turn.thread)
            elif turn.click and turn.thread not in threads:
                raise ValueError(f"turn {number} clicks in thread {turn.thread}, where nothing was said yet")
        if not threads:
            raise ValueError("no turn says anything")
        return self
