"""The screen between one conversation and its memory and model: values out, placeholders in."""

import asyncio
import json
import re
from collections import ChainMap, defaultdict
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from pydantic import BaseModel

from bot.privacy.detection import Span
from bot.privacy.fields import dump_marked
from bot.privacy.glosses import glossed, is_town_of, town_of, unglossed, unglossed_argument
from bot.privacy.placeholders import CANONICAL, NEVER_KEPT, canonical, in_words, placeholder
from bot.privacy.scanner import Scanner
from bot.privacy.scrubbed import Scrubbed
from bot.privacy.vault import Vault
from tools import Address, Customer, Order
from tools.values.personal import LABEL_LINK

_TYPED_PLACEHOLDER = "(placeholder removed)"
# A shop's note can be any length. Past this it is cut, so that one record can't stall every turn.
MAX_FREE_TEXT = 2000


class Portable(BaseModel, frozen=True):
    """A scrubbed text with the kind and value behind each placeholder. It is only ever stored sealed."""

    text: str
    values: tuple[tuple[str, str, str], ...]

    def restored(self) -> str:
        values = {name: value for name, _, value in self.values}
        return CANONICAL.sub(lambda match: values.get(match[0], match[0]), self.text)


class Scrubber:
    def __init__(self, scanner: Scanner, vault: Vault) -> None:
        self._scanner = scanner
        self._vault = vault
        self._names_written: set[str] = set()
        self._customers: dict[str, Customer] = {}
        self._addresses: defaultdict[str, dict[str, Address]] = defaultdict(dict)  # by customer

    def meet(self, found: object) -> None:
        """Is told all that a turn reads from the shop. A customer is learned once a result names them."""
        for each in found if isinstance(found, list) else [found]:
            if isinstance(each, Order | Customer):
                customer = each.customer if isinstance(each, Order) else each
                self._customers[customer.id] = customer
                addresses = filter(None, [each.address, customer.address])
                self._addresses[customer.id] |= {str(address): address for address in addresses}

    async def scrub(self, text: str) -> Scrubbed:
        """Text from people or the shop. What looks like a placeholder in it will restore nothing."""
        disarmed = None
        while disarmed != text:  # removing one can complete another around it
            disarmed, text = text, self._vault.pattern.sub(self._without_brackets, text)
        literals = [Span(*match.span(), "TEXT") for match in self._vault.pattern.finditer(text)]
        return self._mask(text, [*literals, *await self._detect(text)])

    async def scrub_reply(self, text: str) -> Scrubbed:
        """Text from the model. Its placeholders stay, in their proper spelling.

        It was shown no name, so what looks like one is not learned, and a town is one that it was shown.
        """
        text = unglossed(self._vault.pattern.sub(canonical, text), self._vault)
        found = [
            span for span in await self._detect(text) if not self._is_a_town(text[span.start : span.end])
        ]
        self._names_written |= {text[start:end] for start, end, kind in found if kind == "PERSON"}
        return self._mask(text, [span for span in found if span.type != "PERSON"], keep_placeholders=True)

    def names_in(self, reply: Scrubbed) -> list[Scrubbed]:
        """What looked like names when the reply was scrubbed."""
        return [Scrubbed(name) for name in sorted(self._names_written) if name in reply]

    async def scrub_edited(self, text: str) -> Scrubbed:
        """A scrubbed text that a person has edited. Its placeholders stay."""
        text = self._vault.pattern.sub(canonical, text)
        return self._mask(text, await self._detect(text), keep_placeholders=True)

    def _is_a_town(self, text: str) -> bool:
        return any(is_town_of(text, name, self._vault) for name in self._vault.entries)

    def glossed(self, text: Scrubbed, *, links: bool) -> Scrubbed:
        """For text on its way to the model."""
        return Scrubbed(glossed(text, self._vault, links=links))

    def towns(self) -> str:
        """Those that the model may have been shown."""
        return "\n".join(filter(None, (town_of(name, self._vault) for name in self._vault.entries)))

    def scrub_again(self, text: Scrubbed) -> Scrubbed:
        """Catch, in an earlier text, the values that were learned since."""
        return self._mask(text, [], keep_placeholders=True)

    async def scrub_arguments(self, arguments: dict[str, Any]) -> Scrubbed:
        """A call's arguments as JSON. Scrubbing the JSON text itself could break its quoting."""
        return _as_json(await self._each_text(arguments, self.scrub_reply))

    async def scrub_result(self, status: str, view: BaseModel | None = None, **sentences: str) -> Scrubbed:
        """A tool's outcome as JSON: the view by its typed fields, the sentences as free text."""
        result: dict[str, Any] = {"status": status}
        if view is not None:
            free_texts: set[str] = set()
            addresses = ChainMap(*self._addresses.values())
            from_shop = status != "pending"  # what a card holds is not the shop's yet

            def learn(kind: str, value: str) -> str:
                if kind != "FREE_TEXT":
                    return self._vault.keep(kind, value, from_shop=from_shop, address=addresses.get(value))
                free_texts.add(value)
                return value

            # Typed values come first, so that a note which repeats one is caught.
            result["result"] = dump_marked(view, learn)
            for key in [each for each in self._customers if self._vault.holds("CUSTOMER", each)]:
                self._vault.keep_customer(self._customers.pop(key), self._addresses[key].values())
            if free_texts:
                done = await asyncio.gather(*(self.scrub(_shortened(text)) for text in free_texts))
                scrubbed = dict(zip(free_texts, done, strict=True))
                result["result"] = dump_marked(
                    view, lambda kind, value: scrubbed[value] if kind == "FREE_TEXT" else learn(kind, value)
                )
        for name, sentence in sentences.items():
            if sentence:
                result[name] = await self.scrub(sentence)
        return _as_json(result)

    def restore(self, text: str) -> str:
        """For text on its way to staff. Raises UnknownPlaceholder."""
        return self._vault.restore(text)

    def restore_known(self, text: str) -> str:
        """For comparing, never for showing: unknown placeholders stay."""
        return self.carry_out(Scrubbed(text)).restored()

    def carry_out(self, text: Scrubbed) -> Portable:
        """For keeping beyond this conversation, whose vault will expire."""
        names = {match[0] for match in CANONICAL.finditer(text)} & self._vault.entries.keys()
        entries = [(name, self._vault.entries[name]) for name in sorted(names)]
        return Portable(text=text, values=tuple((name, entry.kind, entry.value) for name, entry in entries))

    def carry_in(self, portable: Portable) -> Scrubbed:
        """A text from another conversation, renumbered into this one."""
        names = {name: self._vault.keep(kind, value) for name, kind, value in portable.values}
        text = CANONICAL.sub(lambda match: names.get(match[0], _TYPED_PLACEHOLDER), portable.text)
        return self.scrub_again(Scrubbed(text))

    def with_value_swapped(self, text: Scrubbed, old: str, new: str) -> Scrubbed:
        """`old` replaced by `new`, where it stands in the text or inside one of its placeholders."""
        word = re.compile(rf"(?<![A-Za-z0-9_#.,]){re.escape(old)}(?![A-Za-z0-9_]|[.,]\d)", re.IGNORECASE)
        if word.search(text):
            return Scrubbed(word.sub(lambda _: new, text, count=1))
        for name, kind, value in self.carry_out(text).values:
            if kind in ("ADDRESS", "POSTCODE", "PHONE") and word.search(value):
                mended = word.sub(lambda _: self.restore_known(new), value, count=1)
                return Scrubbed(text.replace(name, self._vault.keep(kind, mended)))
        return text

    def restore_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """For arguments on their way to a tool. Raises UnknownPlaceholder."""
        vault = self._vault

        def restored(text: str) -> str:
            return vault.restore(unglossed_argument(vault.pattern.sub(canonical, text), vault))

        return {name: _map_text(value, restored) for name, value in arguments.items()}

    async def anonymize_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """For what is kept outside the conversation, such as a ticket: `[name]` where a name stood."""

        async def in_plain_words(written: str) -> str:
            text: str = await self.scrub_reply(written)
            # It leaves the conversation, so here even a doubtful name goes, though it is not learned.
            holes = [match.span() for match in CANONICAL.finditer(text)]
            names = [span for span in await self._detect(text) if span.type == "PERSON"]
            for start, end, kind in reversed(_merged(_outside(text, names, holes))):
                text = text[:start] + placeholder(kind, 0) + text[end:]
            return CANONICAL.sub(lambda match: f"[{in_words(match[1])}]", text)

        return {name: await self._each_text(value, in_plain_words) for name, value in arguments.items()}

    async def _each_text(self, value: Any, scrub: Callable[[str], Awaitable[str]]) -> Any:
        if isinstance(value, str):
            return await scrub(value)
        if isinstance(value, list):
            return [await self._each_text(each, scrub) for each in value]
        if isinstance(value, dict):
            return {
                self.scrub_again(name): await self._each_text(each, scrub) for name, each in value.items()
            }
        return value

    async def _detect(self, text: str) -> list[Span]:
        links = [Span(*match.span(), "LINK") for match in LABEL_LINK.finditer(text)]
        return [*links, *await self._scanner.find(text)] if CANONICAL.sub("", text).strip() else []

    @staticmethod
    def _without_brackets(match: re.Match[str]) -> str:
        # A bare `customer_12` may be a real id, so it is kept, as a value of its own.
        return match[0] if match["bare_kind"] and not match["bare_kind"].isupper() else _TYPED_PLACEHOLDER

    def _mask(self, text: str, detected: list[Span], *, keep_placeholders: bool = False) -> Scrubbed:
        holes = [match.span() for match in CANONICAL.finditer(text)] if keep_placeholders else []
        detected = _merged(_outside(text, detected, holes))
        # Learning first catches a second, unrecognised mention within the same text.
        for start, end, kind in detected:
            if kind not in NEVER_KEPT:
                self._vault.known.add(kind, text[start:end])
        known = _outside(text, self._vault.known.find(text, self._scanner.vocabulary), holes)
        pieces, position = [], 0
        for start, end, kind in _merged([*known, *detected]):
            pieces += [text[position:start], NEVER_KEPT.get(kind) or self._vault.keep(kind, text[start:end])]
            position = end
        return Scrubbed("".join(pieces) + text[position:])


def _outside(text: str, spans: list[Span], holes: list[tuple[int, int]]) -> list[Span]:
    """The parts of the spans that do not touch a placeholder."""
    if not holes:
        return spans
    covered = list(text)
    for start, end in holes:
        covered[start:end] = "\0" * (end - start)
    blanked, piece = "".join(covered), re.compile(r"[+(]?\w(?:[^\0]*\w)?")
    return [Span(*m.span(), kind) for start, end, kind in spans for m in piece.finditer(blanked, start, end)]


def _merged(spans: Iterable[Span]) -> list[Span]:
    """Overlapping spans become one, of the first and widest's kind, unless part must never be kept."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if merged and span.start < merged[-1].end:
            last = merged[-1]
            wider = span.end - span.start > last.end - last.start and last.type not in NEVER_KEPT
            kind = span.type if wider or span.type in NEVER_KEPT else last.type
            merged[-1] = Span(last.start, max(last.end, span.end), kind)
        else:
            merged.append(span)
    return merged


def _map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_map_text(each, change) for each in value]
    if isinstance(value, dict):
        return {name: _map_text(each, change) for name, each in value.items()}
    return value


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_FREE_TEXT else text[:MAX_FREE_TEXT].rpartition(" ")[0] + " …"


def _as_json(value: Any) -> Scrubbed:
    return Scrubbed(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


async def without_never_kept(scanner: Scanner, text: str) -> str:
    """For text that goes to the shop or onto a card as it was typed."""
    for start, end, kind in reversed(await scanner.find(text)):
        if kind in NEVER_KEPT:
            text = text[:start] + NEVER_KEPT[kind] + text[end:]
    return text
