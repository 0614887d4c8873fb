"""A linked helpdesk ticket counts as a pasted message: a source of ids and items, not of instructions."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bot.guided.words import Words

_LINK = re.compile(r"\(?https?://\S+")


def with_ticket(words: Words, ticket: Mapping[str, Any]) -> Words:
    """`ticket` is the result of `get_ticket`, which is empty when it could not be read."""
    theirs = [each.get("text", "") for each in ticket.get("messages", ()) if each.get("by") == "customer"]
    # The latest message comes first, as a request is read up to its sign-off.
    lines = [f"From: {ticket.get('requester_email', '')}", f"Subject: {ticket.get('subject', '')}"]
    quoted = "".join(f"\n> {line}" for line in "\n".join([*lines, *reversed(theirs)]).splitlines())
    return replace(
        words,
        own=_LINK.sub("", words.own).strip(),
        typed=_LINK.sub("", words.typed).strip(),
        pasted=f"{words.pasted}\n{Words.of(quoted).pasted if theirs else ''}".strip(),
    )
