"""What comes back from an MCP server, cut to size and with its personal fields marked."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tools.lookups.views import View
from tools.mcp.schemas import flattened
from tools.values.personal import AddressLine, CustomerId, Email, FreeText, PersonName, Phone

MOST_CHARACTERS = 1900  # within what the scrubber takes of one text
LONGEST_REMARK = 600
_MOST_TO_PARSE = 200_000

# A server marks nothing as personal, so a field's name has to. The scrubber reads the whole text as well.
_PERSONAL_FIELDS = {
    "emails": re.compile(r"e?mail(?:s|address(?:es)?)?$"),
    "phones": re.compile(r"(?:phone|mobile|^tel)(?:number)?s?$"),
    "addresses": re.compile(r"(?:address(?:es|lines?)?|street)\d?$|(?:post(?:al)?|zip)code$|zip$"),
    "accounts": re.compile(r"(?:customer|user|member|buyer)(?:s?id)?$|username$"),
    "people": re.compile(
        r"^(?:name|recipient|signedby)$|(?:first|middle|last|full|given|family|sur|nick|customer|member|user"
        r"|contact|buyer|recipient|sender|holder|owner|billing|shipto)name$"
    ),
}
_THINGS = re.compile(r"(?:product|item|variant|tier|plan|store|warehouse|carrier|reward)s?$")


class NotSent(Exception):
    """The call certainly did not reach the server. The text, if any, names the fix."""


class NoAnswer(Exception):
    """The call was sent, and what became of it is unknown."""


@dataclass(frozen=True)
class Listed:
    """A tool as its server describes it. The server's hints about its effects are not kept."""

    name: str
    description: str
    schema: dict[str, Any]

    def fault_in(self, arguments: Mapping[str, Any]) -> str | None:
        """By the schema's own words, as a value may be personal."""
        # Slow to import.
        from jsonschema import Draft202012Validator, validators  # type: ignore[import-untyped]
        from referencing import Registry

        # A server drops what it does not know, and the card would show more than is done.
        known = flattened(self.schema)["properties"] or self.schema.get("properties", arguments)
        if self.schema.get("additionalProperties", False) is False and any(a not in known for a in arguments):
            return f"It takes only: {', '.join(known) or 'no arguments'}."
        try:
            # With an empty registry, a reference to a URL is not fetched.
            validator = validators.validator_for(self.schema, Draft202012Validator)(
                self.schema, registry=Registry()
            )
            error = next(validator.iter_errors(dict(arguments)), None)
        except Exception:
            return "The server's description of this tool is broken."
        if error is None:
            return None
        where = error.path[0] if error.path else "The call"
        return f"{where} must fit {json.dumps({error.validator: error.validator_value})[:300]}."


class AnswerView(View, frozen=True):
    text: FreeText
    cut_short: bool | None = None
    people: tuple[PersonName, ...] | None = None
    emails: tuple[Email, ...] | None = None
    phones: tuple[Phone, ...] | None = None
    addresses: tuple[AddressLine, ...] | None = None
    accounts: tuple[CustomerId, ...] | None = None


@dataclass(frozen=True)
class Answer:
    text: str
    failed: bool = False
    fields: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, text: str, structured: object, *, failed: bool) -> "Answer":
        """JSON becomes lines of "field: value": escapes and quotes would hide a name from the scrubber."""
        if structured is None and len(text) <= _MOST_TO_PARSE:
            with suppress(ValueError, RecursionError):
                structured = json.loads(text)
        if not isinstance(structured, dict | list):
            return cls(text, failed)
        fields, size = [], 0
        with suppress(RecursionError):
            for path, value in _leaves(structured, ""):
                fields.append((path, value))
                if (size := size + len(path) + len(value) + 1) > MOST_CHARACTERS:
                    break
        lines = [f"{path}: {value}" if path else value for path, value in fields]
        return cls("\n".join(lines), failed, tuple(fields))

    def shortened(self, most: int = MOST_CHARACTERS) -> str:
        """Cut between words, as half an email address or card number is no longer recognised."""
        text = self.text[: most + 1].encode(errors="replace").decode().replace("\0", "")
        if len(text) > most:
            text = re.sub(r"[!-~]*\Z", "", text).rstrip("0123456789 -") + " …"
        return text.strip()

    def view(self) -> AnswerView:
        text = self.shortened()
        marked: dict[str, Any] = {}
        for path, value in self.fields:
            if (kind := _personal_kind(path, value)) and value in text:
                marked[kind] = tuple(dict.fromkeys([*marked.get(kind, ()), value]))
        return AnswerView(text=text, cut_short=len(self.text) > MOST_CHARACTERS or None, **marked)

    def remark(self) -> str:
        """For where no field can be marked as personal, such as a card's history: those are left out."""
        text = self.text
        for value in sorted({value for path, value in self.fields if _personal_kind(path, value)}, key=len)[
            ::-1
        ]:
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", "…", text)
        return Answer(text).shortened(LONGEST_REMARK)


def _personal_kind(path: str, value: str) -> str | None:
    if not 1 < len(value) <= 200 or value in ("true", "false"):
        return None
    names = [re.sub(r"\(\d+\)|[^a-z0-9]", "", each) for each in path.lower().split(".")]
    if len(names) > 1 and names[-1] == "name" and _THINGS.search(names[-2]):
        return None
    # Alone, "id" and "line1" say nothing: it takes "customer.id" and "address.line1".
    spellings = names[-1], "".join(names[-2:])
    return next(
        (kind for kind, pattern in _PERSONAL_FIELDS.items() if any(map(pattern.search, spellings))), None
    )


def _leaves(value: object, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _leaves(each, f"{path}.{name}".lstrip("."))
    elif isinstance(value, list):
        for number, each in enumerate(value, 1):
            yield from _leaves(each, f"{path}({number})" if isinstance(each, dict) else path)
    elif value is not None:
        yield path, value if isinstance(value, str) else json.dumps(value)
