"""A call's arguments, and whether they came from staff."""

import json
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from bot.memory.records import Message, StaffMessage
from bot.privacy.scrubber import Scrubber
from tools import OPERATIONS, Context, Proposal
from tools.model.helpdesk import CustomerHelpdesk
from tools.values.figures import Figure
from tools.values.pasted import words_for_figures

MAX_CHARACTERS = 12_000
MAX_BRACKETS = 200

# These choose an order or a person, or say where goods go, and a made-up one can look valid. Other
# arguments, such as item ids, are checked by the tool against the order itself.
_NEED_A_SOURCE = (
    "order_id",
    "ticket_id",
    "customer",
    "email",
    "phone",
    "name",
    "postcode",
    "address",
    "line2",
)
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]{3,}")


def parse_arguments(text: str) -> dict[str, Any] | None:
    if len(text) > MAX_CHARACTERS or text.count("[") + text.count("{") > MAX_BRACKETS:
        return None
    try:
        arguments = json.loads(text)
        json.dumps(arguments, ensure_ascii=False).encode()  # a lone surrogate could not be stored
    except ValueError:
        return None
    return arguments if isinstance(arguments, dict) else None


def without_source(arguments: Mapping[str, Any], sources: str) -> str | None:
    """The name of an argument that neither a person nor a tool gave. Both sides hold real values."""
    needing = {name: str(arguments[name]).casefold() for name in _NEED_A_SOURCE if arguments.get(name)}
    if not needing:
        return None
    sources = sources.replace("\\n", " ").casefold()
    numbers = set(_NUMBER.findall(sources))
    for name, value in needing.items():
        if name == "phone":
            sourced = "".join(_NUMBER.findall(value))[-7:] in re.sub(r"[ .()-]", "", sources)
        else:
            words = [] if name == "order_id" else _WORD.findall(value)
            # An address may gain its country.
            spare = 2 if name == "address" and len(words) > 3 else 0
            missing = sum(word not in sources for word in words)
            sourced = missing <= spare and numbers.issuperset(_NUMBER.findall(value))
        if not sourced:
            return name
    return None


def unsourced_figure(
    tool: str, arguments: Mapping[str, Any], proposal: Proposal, seen: Sequence[Message]
) -> Figure | None:
    """An amount or a percentage on the card that staff did not type. No other source counts."""
    fields = OPERATIONS[tool].arguments.model_fields if tool in OPERATIONS else {}
    for name, field in fields.items():
        figure = next((mark for mark in field.metadata if isinstance(mark, Figure)), None)
        if figure and str(arguments.get(name) or "").strip():
            value = Decimal(str(figure.entered(arguments[name])))
            said = (words_for_figures(each.text) for each in seen if isinstance(each, StaffMessage))
            currency, order_id = proposal.amount.currency, proposal.order_id or ""
            if not any(value in figure.given_in(words, currency, order_id) for words in said):
                return figure
    return None


MOST_TICKETS = 3


def linked_tickets(context: Context, text: str) -> list[str]:
    helpdesk = context.helpdesk
    return helpdesk.tickets_linked_in(text)[:MOST_TICKETS] if isinstance(helpdesk, CustomerHelpdesk) else []


def is_named_by_staff(ticket_id: object, seen: Sequence[Message], scrubber: Scrubber) -> bool:
    """A customer's "see ticket 12" must not bring a stranger's ticket into their own case."""
    said = scrubber.restore_known("\n".join(each.text for each in seen if isinstance(each, StaffMessage)))
    return str(ticket_id).strip(" #") in re.findall(r"\d+", said)
