"""Finding a customer."""

from typing import Annotated

from pydantic import Field

from tools.core.arguments import CustomerRef
from tools.core.context import Context
from tools.core.loading import bare_email, load_customer, load_orders
from tools.core.tool import tool
from tools.lookups.describe import customer_view
from tools.lookups.standing import standing
from tools.lookups.views import Candidate, CandidatesView, CustomerView
from tools.model.orders import Customer
from tools.model.shop import CustomerQuery
from tools.values.result import NotFound, Refusal
from tools.values.text import _, all_of, one_of

CANDIDATES_LISTED = 5

Clue = Annotated[str | None, Field(max_length=200)]


@tool(effect="read")
async def find_customer(
    context: Context, email: Clue = None, phone: Clue = None, name: Clue = None, postcode: Clue = None
) -> CustomerView | CandidatesView:
    """Find a customer and their orders, newest first, by email, phone or name. A postcode narrows a name
    down. If several match, ask staff which one; never pick.
    """
    if not (email or phone or name):
        raise Refusal(
            _("I need the customer's email, phone number or name."), "Ask for one, or for the order id."
        )
    query = CustomerQuery(bare_email(email) if email else None, phone, name, postcode)
    matches = await context.shop.find_customers(query, limit=CANDIDATES_LISTED + 1)
    clues = {_("email"): email, _("phone number"): phone, _("name"): name, _("postcode"): postcode}
    if not matches:
        raise NotFound(
            _("There is no customer with that {clues}.", clues=all_of(clue for clue in clues if clues[clue]))
        )
    if len(matches) == 1:
        return await _with_orders(context, matches[0])

    unused = [clue for clue in (_("email"), _("postcode")) if not clues[clue]]
    return CandidatesView(
        candidates=tuple(
            Candidate(
                customer=match.id,
                name=match.name,
                email=match.email,
                address=str(match.address) if match.address else None,
                town=match.address.city if match.address else None,
            )
            for match in matches[:CANDIDATES_LISTED]
        ),
        more=len(matches) > CANDIDATES_LISTED,
        ask=_(
            "Several customers match. What is the customer's {clues}?", clues=one_of([*unused, _("order id")])
        ),
    )


@tool(effect="read")
async def get_customer(context: Context, customer: CustomerRef) -> CustomerView:
    """Look up one customer: contact details, default address, payment methods and orders."""
    return await _with_orders(context, await load_customer(context, customer))


async def _with_orders(context: Context, customer: Customer) -> CustomerView:
    orders = await load_orders(context, customer.id)
    view = customer_view(customer, orders, context.shop.currency)
    return view.model_copy(update={"history": standing(orders, context.shop.abilities)})
