"""The new address of an order or a customer: a whole one, or the present one with another unit."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from tools.values.address import parse_address
from tools.values.address_unit import with_unit
from tools.values.personal import AddressLine
from tools.values.postal import Address
from tools.values.result import Refusal
from tools.values.text import _

WholeAddress = Annotated[
    AddressLine | None,
    Field(max_length=500, title=_("the new address"), description="The whole new address."),
]
Line2 = Annotated[
    AddressLine | None,
    Field(
        max_length=100, title=_("the unit"), description="In place of address: only a new apartment or suite."
    ),
]


def new_address(
    present: Address | None, known: Sequence[Address], address: str | None, line2: str | None
) -> Address:
    if line2:
        return with_unit(parse_address(address, known) if address else present, line2)
    if not address:
        raise Refusal(
            _("I need {what}.", what=_("the new address")),
            "Give address or line2, or ask staff. Never guess.",
        )
    return parse_address(address, known)
