"""What a conversation learns from a helpdesk ticket that was read in it."""

import re
from collections.abc import Sequence

from bot.memory.records import Facts, Message, ToolMessage
from bot.privacy.scrubbed import Scrubbed, excerpts, joined
from tools import find_order_ids

GET_TICKET = "get_ticket"

_ID = re.compile(r'"ticket_id":"(\d+)"')
_REQUESTER = re.compile(r'"requester_email":"(\[EMAIL_\d+\])"')
_COUNT = re.compile(r'"customer_messages":(\d+)')
_WORDS = re.compile(r'"(?:subject|text)":"((?:[^"\\]|\\.)*)"')


def tickets_read(messages: Sequence[Message]) -> list[Scrubbed]:
    results = (each.text for each in messages if isinstance(each, ToolMessage) and each.name == GET_TICKET)
    return [each for each in results if each.startswith('{"status":"ok"')]


def customer_messages_read(messages: Sequence[Message]) -> int | None:
    """How many the ticket had when it was last read."""
    counts = [count for ticket in tickets_read(messages) for count in excerpts(ticket, _COUNT)]
    return int(counts[-1]) if counts else None


def orders_named_in_tickets(messages: Sequence[Message]) -> list[str]:
    words = [text for ticket in tickets_read(messages) for text in excerpts(ticket, _WORDS)]
    return find_order_ids(re.sub(r"\\[nrt]", " ", " ".join(words)))


def requesters(messages: Sequence[Message]) -> Scrubbed:
    """Whoever wrote in is checked against a card's customer, like the sender of a pasted email."""
    return joined(email for ticket in tickets_read(messages) for email in excerpts(ticket, _REQUESTER))


def turn_to_ticket(facts: Facts, step: Sequence[Message]) -> Facts:
    """A new ticket is a new case. Of several read together, none is the one in hand."""
    ids = {number for ticket in tickets_read(step) for number in excerpts(ticket, _ID)}
    if not ids or ids == {facts.ticket}:
        return facts
    changes = {"ticket": ids.pop() if len(ids) == 1 else None, "ticket_customer": None}
    if facts.order_id not in orders_named_in_tickets(step):
        changes |= {"order_id": None, "customer": None}
    return facts.model_copy(update=changes)


def tie_ticket_to_customer(facts: Facts) -> Facts:
    """A ticket is about the first customer who comes up after it."""
    if facts.ticket is None or facts.ticket_customer is not None:
        return facts
    return facts.model_copy(update={"ticket_customer": facts.customer})
