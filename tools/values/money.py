"""An exact amount in one currency."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from babel.numbers import format_currency, get_currency_precision
from pydantic import BaseModel

ZERO = Decimal(0)

# ISO 4217, which shops follow. Babel gives the forint, the rupiah and a dozen more no decimals either.
_WHOLE = frozenset("BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF".split())  # noqa: SIM905


class Money(BaseModel, frozen=True):
    amount: Decimal
    currency: str

    def __str__(self) -> str:
        return _spelt(str(self.amount), self.currency)


@lru_cache(maxsize=4096)
def _spelt(amount: str, currency: str) -> str:
    exact, places = Decimal(amount), -coin(currency).adjusted()
    if places == get_currency_precision(currency) or exact == exact.to_integral_value():
        return format_currency(exact, currency, locale="en_US")
    return format_currency(exact, currency, f"¤#,##0.{'0' * places}", "en_US", currency_digits=False)


@lru_cache(maxsize=256)
def coin(currency: str) -> Decimal:
    """The smallest amount there is: a cent for dollars, 1 for yen."""
    return Decimal(1).scaleb(0 if currency in _WHOLE else -max(2, get_currency_precision(currency)))


def formatted(amount: Decimal, currency: str) -> str:
    return str(Money(amount=amount, currency=currency))


def rounded(amount: Decimal, currency: str) -> Decimal:
    return amount.quantize(coin(currency), ROUND_HALF_UP)


def total(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)
