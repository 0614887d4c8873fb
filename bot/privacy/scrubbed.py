"""The type of text that has been through the scrubber. Only this package makes one."""

import json
import re
from collections.abc import Collection, Iterable
from typing import Any, LiteralString, NewType

Scrubbed = NewType("Scrubbed", str)


def fixed(text: LiteralString) -> Scrubbed:
    """Wording of our own, written in the source."""
    return Scrubbed(text)


def fill(template: LiteralString, *parts: Scrubbed) -> Scrubbed:
    return Scrubbed(template.format(*parts))


def excerpts(text: Scrubbed, pattern: re.Pattern[str]) -> list[Scrubbed]:
    """The pattern's matches, or those of its first group. Part of a scrubbed text is scrubbed."""
    return [Scrubbed(match[1 if pattern.groups else 0].strip()) for match in pattern.finditer(text)]


def identifier(name: str) -> Scrubbed:
    """The name of something in our own code, such as a tool."""
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValueError("not an identifier")
    return Scrubbed(name)


def ticket_number(number: str) -> Scrubbed:
    """A helpdesk's own id, which the scrubber might take for a phone number."""
    if not re.fullmatch(r"[0-9]+", number):
        raise ValueError("not a ticket's number")
    return Scrubbed(number)


def joined(texts: Iterable[Scrubbed]) -> Scrubbed:
    return Scrubbed("\n".join(texts))


def replaced(text: Scrubbed, old: Scrubbed, new: Scrubbed) -> Scrubbed:
    return Scrubbed(text.replace(old, new))


def only_fields(document: Scrubbed, part: str, names: Collection[str]) -> Scrubbed:
    """A JSON object in which one part keeps only the named fields, at any depth."""

    def pruned(value: Any) -> Any:
        if isinstance(value, dict):
            return {
                name: each if name == "options" else pruned(each)
                for name, each in value.items()
                if name in names
            }
        return [pruned(each) for each in value] if isinstance(value, list) else value

    fields = json.loads(document)
    kept = {name: pruned(each) if name == part else each for name, each in fields.items()}
    return Scrubbed(json.dumps(kept, ensure_ascii=False, separators=(",", ":")))
