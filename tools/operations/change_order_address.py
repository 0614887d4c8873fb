from typing import Literal

from tools.core.context import Context
from tools.core.forms import address_input
from tools.core.loading import known_addresses
from tools.core.operation import Draft, operation
from tools.core.rows import address_details
from tools.model.changes import OrderChange
from tools.model.orders import Order
from tools.proposals.addresses import Line2, WholeAddress, new_address
from tools.rules.eligibility import check_state
from tools.rules.settings import UNPACKED, UNSHIPPED, StateRule
from tools.values.countries import country_code
from tools.values.money import formatted, total
from tools.values.postal import Address
from tools.values.result import Refusal
from tools.values.text import _, joined


class ChangeOrderAddress(OrderChange, frozen=True):
    kind: Literal["change_order_address"] = "change_order_address"
    address: Address


def _check_states(context: Context, name: str, order: Order) -> str:
    if context.rules.states[name] and any(case.awaits_shipping for case in order.cases):
        return _("The address can be changed until the new goods are shipped.")
    return check_state(context.rules, name, order)


def _check_open(context: Context, order: Order) -> None:
    if not str(order.address):
        raise Refusal(_("Order {order} is not shipped to an address.", order=order.id))


@operation(
    change=ChangeOrderAddress,
    button=_("Change address"),
    position=50,
    command="address",
    asked_by="address|send|ship|deliver|地址",
    done=_("Order {order} has its new address."),
    counts_as=("address",),
    changes_address=True,
    states=StateRule(
        _("an order's address can be changed"),
        _("An order's address can be changed when the order is {state}."),
        default=UNPACKED,
        possible=(*UNSHIPPED, "processed"),
    ),
    check_states=_check_states,
    check_open=_check_open,
    form=[address_input],
)
async def change_order_address(
    context: Context, order: Order, address: WholeAddress = None, line2: Line2 = None
) -> Draft:
    """Propose a new delivery address for one order that has not shipped."""
    _check_open(context, order)
    new = new_address(
        order.address, [order.address, *await known_addresses(context, order.customer)], address, line2
    )
    is_abroad = country_code(new.country) != country_code(order.address.country)
    if is_abroad and not context.shop.abilities.changes_country:
        raise Refusal(_("This shop cannot move an order to another country."), "Offer to cancel it instead.")
    worth = max(order.total, total(item.worth for item in order.items))
    money = [
        _(
            "No money moves. Goods worth {amount} go to the new address.",
            amount=formatted(worth, order.currency),
        )
    ]
    if context.shop.abilities.address_moves_tax and order.state in UNSHIPPED:
        money.append(
            _("The shop works the tax out anew, so the customer may then owe money or be owed some.")
        )
    return Draft(
        ChangeOrderAddress(order_id=order.id, address=new),
        title=_("Change the address of order {order}", order=order.id),
        details=address_details(order.address, new),
        amount=worth,
        money=joined(money),
        basis=[str(order.address)],
    )
