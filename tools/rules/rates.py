"""Shipping prices from the rate table."""

from decimal import Decimal
from math import ceil

from tools.rules.settings import Rate, Shipping
from tools.values.countries import country_name
from tools.values.result import Refusal
from tools.values.text import _


def prices_for(rules: Shipping, country: str, weight_kg: Decimal) -> list[tuple[Rate, Decimal]]:
    """Each service that takes the parcel, with its price, cheapest first."""
    rates = [rate for rate in rules.rates if country in rate.countries]
    rates = rates or [rate for rate in rules.rates if not rate.countries]
    if not rates:
        raise Refusal(
            _(
                "The rate table has no service to {country} (rule shipping.rates).",
                country=country_name(country),
            )
        )
    prices = [(rate, rate.base + rate.per_kg * ceil(weight_kg)) for rate in rates if weight_kg <= rate.max_kg]
    if not prices:
        most = max(rate.max_kg for rate in rates)
        raise Refusal(
            _(
                "A parcel to {country} can weigh at most {most} kg (rule shipping.rates).",
                country=country_name(country),
                most=most,
            )
        )
    return sorted(prices, key=lambda entry: entry[1])
