"""Shipping prices from the rate table."""

from decimal import Decimal
from math import ceil

from tools.rules.settings import Rate, Shipping
from tools.values.countries import country_name
from tools.values.result import Refusal


def prices_for(rules: Shipping, country: str, weight_kg: Decimal) -> list[tuple[Rate, Decimal]]:
    """Each service that takes the parcel, with its price, cheapest first."""
    rates = [rate for rate in rules.rates if country in rate.countries]
    rates = rates or [rate for rate in rules.rates if not rate.countries]
    if not rates:
        raise Refusal(f"The rate table has no service to {country_name(country)} (rule shipping.rates).")
    prices = [(rate, rate.base + rate.per_kg * ceil(weight_kg)) for rate in rates if weight_kg <= rate.max_kg]
    if not prices:
        most = max(rate.max_kg for rate in rates)
        raise Refusal(
            f"A parcel to {country_name(country)} can weigh at most {most} kg (rule shipping.rates)."
        )
    return sorted(prices, key=lambda entry: entry[1])
