"""What came of one message or click."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.agent.toolbox import CallReport
from bot.conversation.report import TurnReport
from tools import Proposal


@dataclass(frozen=True)
class SeenCard:
    tool: str
    terms: dict[str, Any]
    needs_approver: bool


@dataclass(frozen=True)
class Observation:
    reply: str = ""  # the bot's new messages, cards aside
    card_text: str = ""  # of the cards that appeared or changed
    cards: tuple[SeenCard, ...] = ()  # the new ones that can be clicked
    choices: tuple[str, ...] = ()
    reports: tuple[TurnReport, ...] = ()
    seconds: float | None = None  # until the last thing that the bot showed

    @property
    def calls(self) -> list[CallReport]:
        return [call for report in self.reports for call in report.calls]

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.reply, self.card_text]))


def terms_of_batch(members: Sequence[Proposal]) -> dict[str, Any]:
    """What is the same for all of its orders, and their ids."""
    first, *others = map(terms_of, members)
    shared = {name: value for name, value in first.items() if all(each.get(name) == value for each in others)}
    return shared | {"order_id": [each.order_id for each in members]}


def terms_of(proposal: Proposal) -> dict[str, Any]:
    """What a click would do, named as the tool's arguments, whichever of them the model spelt out."""
    change = proposal.change
    terms = change.model_dump(mode="json", exclude={"kind", "refunds", "charge", "difference", "customer_id"})
    transfers = [change.charge] if hasattr(change, "charge") else getattr(change, "refunds", ())
    if transfers:
        terms["payment_method_id"] = [each.payment_method_id for each in transfers]
    if hasattr(change, "address"):
        terms["address"] = str(change.address)
    return terms | {
        "customer": f"{proposal.customer.id} {proposal.customer.email}",
        "gift": proposal.gift,
        "exception": proposal.exception is not None,
    }
