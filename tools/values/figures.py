"""The amounts and percentages that a person's words give, in any usual spelling."""

import re
import unicodedata
from decimal import Decimal
from enum import Enum

from pydantic_core import PydanticCustomError

_DIGITS = r"\d{1,3}(?:[,.' ]\d{3})+(?:[.,]\d{1,2})?(?!\d)|\d+(?:[.,]\d+)?|(?<![\w.])\.\d{1,2}"
_ENTERED = re.compile(rf"(?P<before>[^\d.,+-]{{0,4}}?) ?(?P<number>{_DIGITS}) ?(?P<after>[^\d.,+-]{{0,8}})")


class Figure(Enum):
    """Marks an argument that only staff's own words or a form may give."""

    AMOUNT = "amount"
    PERCENT = "percent"

    def entered(self, value: object) -> object:
        """A form's text, such as "$1,200" or "12,50 €", as a number."""
        if not isinstance(value, str):
            return value
        found = _ENTERED.fullmatch(unicodedata.normalize("NFKC", value).strip())
        if not found:
            raise PydanticCustomError("figure", "not a number")
        return _number(found["number"])


def _number(digits: str) -> Decimal:
    """A last separator with three digits after it groups thousands. Any other is the decimal mark."""
    whole, mark, rest = re.sub(r"[' ]", "", digits).replace(",", ".").rpartition(".")
    if not mark or (len(rest) == 3 and whole.strip("0")):
        return Decimal(whole.replace(".", "") + rest)
    return Decimal(f"{whole.replace('.', '')}.{rest}")
