from typing import Literal

from tools.core.context import Context
from tools.core.forms import address_input
from tools.core.loading import known_addresses
from tools.core.operation import Draft, operation
from tools.core.rows import address_details
from tools.model.changes import Change
from tools.model.orders import Customer
from tools.proposals.addresses import Line2, WholeAddress, new_address
from tools.values.postal import Address
from tools.values.text import _


class ChangeCustomerAddress(Change, frozen=True):
    kind: Literal["change_customer_address"] = "change_customer_address"
    customer_id: str
    address: Address


@operation(
    change=ChangeCustomerAddress,
    button=_("Change default address"),
    command="address",
    asked_by="address|地址",
    done=_("The customer's default address is changed."),
    counts_as=("address",),
    changes_address=True,
    form=[address_input],
)
async def change_customer_address(
    context: Context, customer: Customer, address: WholeAddress = None, line2: Line2 = None
) -> Draft:
    """Propose a new default address for a customer. Orders already placed keep theirs."""
    new = new_address(customer.address, await known_addresses(context, customer), address, line2)
    return Draft(
        ChangeCustomerAddress(customer_id=customer.id, address=new),
        title=_("Change the customer's default address"),
        details=address_details(customer.address, new),
        rule=_("A default address can be changed at any time. Orders already placed keep theirs."),
        basis=[str(customer.address)],
    )
