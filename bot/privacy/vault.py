"""The values behind one conversation's placeholders. It is only ever stored sealed."""

import re
import time
from collections.abc import Collection, Iterable

from pydantic import BaseModel, PrivateAttr

from bot.privacy.known import KnownValues, same_address_key, same_value_key
from bot.privacy.placeholders import canonical, lookalikes, placeholder
from tools import Address, Customer, Refusal
from tools.values.address import parse_address

# Beyond this, values that nothing refers to any more are dropped, the longest unused first.
MAX_ENTRIES = 1000
_POSTCODE = re.compile(r"(?i)\d{2,6}(?:[ -]\d{2,4})?|\d{4} ?[a-z]{2}|[a-z]{1,2}\d[a-z\d]? ?\d[a-z][a-z\d]")


class UnknownPlaceholder(Exception):
    """The text names a placeholder that this conversation never gave out."""


class Entry(BaseModel):
    kind: str
    value: str
    used_at: float
    address: Address | None = None  # its fields, if it is a whole address
    owners: tuple[str, ...] = ()  # the placeholders of the customers on whose records it is


class Vault(BaseModel):
    entries: dict[str, Entry] = {}
    # Numbers are never given out twice, so a placeholder whose value is gone restores nothing.
    counters: dict[str, int] = {}
    _by_value: dict[str, str] = PrivateAttr(default_factory=dict)
    _known: KnownValues = PrivateAttr(default_factory=KnownValues)

    def model_post_init(self, _: object) -> None:
        self._by_value, self._known = {}, KnownValues()
        for name, entry in self.entries.items():
            self._index(name, entry)

    def _index(self, name: str, entry: Entry) -> None:
        self._by_value[same_value_key(entry.kind, entry.value)] = name
        if entry.address:
            self._by_value.setdefault(same_address_key(entry.address), name)
        self._known.add(entry.kind, entry.value)

    @property
    def known(self) -> KnownValues:
        return self._known

    @property
    def pattern(self) -> re.Pattern[str]:
        return lookalikes(self.counters)

    def keep(self, kind: str, value: str, *, from_shop: bool = False, address: Address | None = None) -> str:
        """The value's placeholder. The shop's spelling of a value replaces the one that staff typed."""
        if kind == "ADDRESS" and _POSTCODE.fullmatch(value):
            kind = "POSTCODE"
        name = self._by_value.get(same_value_key(kind, value))
        if name is None and kind == "ADDRESS" and (address := address or self._read(value)):
            name = self._by_value.get(same_address_key(address))
        if name is None:
            self.counters[kind] = self.counters.get(kind, 0) + 1
            name = placeholder(kind, self.counters[kind])
            self.entries[name] = Entry(kind=kind, value=value, used_at=0, address=address)
            self._index(name, self.entries[name])
        entry = self.entries[name]
        entry.used_at = time.time()
        if from_shop and (entry.value != value or (address and entry.address != address)):
            entry.value, entry.address = value, address or entry.address
            self._index(name, entry)
        return name

    def keep_customer(self, customer: Customer, addresses: Iterable[Address]) -> None:
        """All that the shop holds, so that it is caught in any text, and is known to belong together."""
        owner = self.keep("CUSTOMER", customer.id, from_shop=True)
        contact = {"PERSON": customer.name, "EMAIL": customer.email, "PHONE": customer.phone}
        names = [self.keep(kind, value, from_shop=True) for kind, value in contact.items() if value]
        for address in (each for each in addresses if each.address1):
            names.append(self.keep("ADDRESS", str(address), from_shop=True, address=address))
            names += [self.keep("POSTCODE", address.zip)] if address.zip else []
        for entry in (self.entries[name] for name in names):
            entry.owners = tuple(dict.fromkeys([*entry.owners, owner]))

    def _read(self, text: str) -> Address | None:
        try:
            return parse_address(text, [each.address for each in self.entries.values() if each.address])
        except Refusal:
            return None

    def holds(self, kind: str, value: str) -> bool:
        return same_value_key(kind, value) in self._by_value

    def restore(self, text: str) -> str:
        def value_of(match: re.Match[str]) -> str:
            if (entry := self.entries.get(canonical(match))) is None:
                raise UnknownPlaceholder
            return entry.value

        return self.pattern.sub(value_of, text)

    def drop(self, names: Collection[str]) -> None:
        if names:
            self.entries = {name: entry for name, entry in self.entries.items() if name not in names}
            self.model_post_init(None)

    def prune(self, in_use: Collection[str], unused_since: float) -> None:
        idle = sorted((entry.used_at, name) for name, entry in self.entries.items() if name not in in_use)
        excess = len(self.entries) - MAX_ENTRIES
        self.drop({name for rank, (at, name) in enumerate(idle) if at < unused_since or rank < excess})
