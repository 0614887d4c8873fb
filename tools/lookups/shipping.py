"""Parcels: where they are and what they cost."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from tools.core.arguments import OrderId
from tools.core.context import Context
from tools.core.loading import load_order
from tools.core.tool import tool
from tools.lookups.describe import shipment_view
from tools.lookups.views import ShipmentView, View
from tools.rules.rates import prices_for
from tools.rules.settings import EXAMPLE_RATES
from tools.values.address import parse_address
from tools.values.countries import country_code, country_name, country_of_city
from tools.values.money import formatted
from tools.values.result import Refusal
from tools.values.text import ShownText, _

EXAMPLE_SOURCE = _("example rates, as the shop has not set its own")
OWN_SOURCE = _("the shop's rate table")


class RateView(View, frozen=True):
    service: str
    price: str
    transit: str | None = None


class QuoteView(View, frozen=True):
    country: str
    weight_kg: float
    rates: tuple[RateView, ...]  # cheapest first
    source: ShownText


@tool(effect="read")
async def track_shipment(context: Context, order_id: OrderId) -> ShipmentView:
    """Where an order's parcels are: carrier, tracking numbers and links, dates and latest events."""
    return shipment_view(await load_order(context, order_id), context.rules, context.now)


@tool(effect="read")
async def quote_shipping(
    context: Context,
    destination: Annotated[str, Field(max_length=500, description="The country, or a whole address.")],
    weight_kg: Annotated[
        float,
        Field(
            gt=0, lt=10**6, title=_("the parcel's weight"), description="As staff gave it; never estimate."
        ),
    ],
) -> QuoteView:
    """Price a parcel from the shop's rate table."""
    rules = context.rules.shipping
    country = _country_of(destination)
    prices = prices_for(rules, country, Decimal(str(weight_kg)))
    is_example = rules.rates == EXAMPLE_RATES
    return QuoteView(
        country=country_name(country),
        weight_kg=weight_kg,
        rates=tuple(
            RateView(
                service=rate.service, price=formatted(price, context.shop.currency), transit=rate.transit
            )
            for rate, price in prices
        ),
        source=EXAMPLE_SOURCE if is_example else OWN_SOURCE,
    )


def _country_of(destination: str) -> str:
    if code := country_code(destination) or country_of_city(destination):
        return code
    try:
        code = country_code(parse_address(destination).country)
    except Refusal:
        # Two letters after a comma are more often a state than a country.
        last = re.split(r"[,，\n]", destination)[-1].strip()
        code = country_code(last) if len(last) > 2 or last.upper() in ("US", "UK") else None
    if code is None:
        raise Refusal(
            _("I need the destination's country."),
            "Call again with the country, or ask staff for it.",
            suggests="destination",
        )
    return code
