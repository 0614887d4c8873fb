"""Made-up people in the place of a trace's placeholders. The vault is never opened for them."""

from dataclasses import dataclass
from itertools import count

from bot.privacy.placeholders import CANONICAL
from tools.shops.builtin.records import Json
from tools.values.postal import Address

_FIRST = ("Nora", "Felix", "Amara", "Hugo", "Clara", "Mateo", "Helena", "Victor", "Lucia", "Oscar", "Naomi")
_LAST = ("Halloran", "Petrov", "Castellano", "Whitaker", "Nakamura", "Fontaine", "Delgado")
_STREETS = ("Linden Street", "Harbor Road", "Maple Avenue", "Sycamore Lane", "Aspen Drive")


@dataclass(frozen=True)
class Person:
    number: int

    @property
    def names(self) -> tuple[str, str]:
        return _FIRST[self.number % len(_FIRST)], _LAST[self.number % len(_LAST)]

    @property
    def id(self) -> str:
        return "_".join([*self.names, str(1000 + self.number)]).lower()

    @property
    def address(self) -> Json:
        street = f"{120 + 7 * self.number} {_STREETS[self.number % len(_STREETS)]}"
        return {"address1": street, "city": "Portland", "state": "OR", "zip": "97205", "country": "USA"}

    def value(self, kind: str) -> str:
        return {
            "PERSON": " ".join(self.names),
            "CUSTOMER": self.id,
            "EMAIL": f"{'.'.join(self.names).lower()}{self.number}@example.com",
            "PHONE": f"+1 503 555-01{self.number % 100:02}",
            "ADDRESS": str(Address(**self.address)),
            "POSTCODE": str(self.address["zip"]),
            "IBAN": "GB82 WEST 1234 5698 7654 32",
            "IP": f"192.0.2.{self.number % 250 + 1}",
        }.get(kind, f"{kind.lower()}{self.number}")


class StandIns:
    """A placeholder that the shop gave for a customer stays that customer's. Any other is a stranger's."""

    def __init__(self) -> None:
        self._numbers = count()
        self._customers: dict[str, Person] = {}
        self._owners: dict[str, Person] = {}

    def customer(self, customer_id: str) -> Person:
        if customer_id not in self._customers:
            self._customers[customer_id] = Person(next(self._numbers))
        return self._customers[customer_id]

    def link(self, placeholder: object, person: Person) -> None:
        if isinstance(placeholder, str) and CANONICAL.fullmatch(placeholder):
            self._owners.setdefault(placeholder, person)

    def owner(self, placeholder: str) -> Person:
        if placeholder not in self._owners:
            self._owners[placeholder] = Person(next(self._numbers))
        return self._owners[placeholder]

    def fill(self, text: str) -> str:
        return CANONICAL.sub(lambda match: self.owner(match[0]).value(match[1]), text)
