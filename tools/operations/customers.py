"""Finding a customer, and changing their default address."""

from typing import Annotated

from pydantic import Field

from tools.core.arguments import CustomerRef, NewAddress
from tools.core.context import Context
from tools.core.forms import address_fields
from tools.core.loading import bare_email, known_addresses, load_customer, load_orders
from tools.core.proposal import Proposal
from tools.core.tool import tool
from tools.lookups.describe import customer_view
from tools.lookups.views import Candidate, CandidatesView, CustomerView
from tools.model.changes import ChangeCustomerAddress
from tools.model.orders import Customer
from tools.model.shop import CustomerQuery
from tools.operations.cards import address_details, party
from tools.values.address import parse_address
from tools.values.money import ZERO, Money
from tools.values.result import NotFound, Refusal
from tools.values.text import all_of, one_of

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
            "I need the customer's email, phone number or name.", "Ask for one, or for the order id."
        )
    query = CustomerQuery(bare_email(email) if email else None, phone, name, postcode)
    matches = await context.shop.find_customers(query, limit=CANDIDATES_LISTED + 1)
    clues = {"email": email, "phone number": phone, "name": name, "postcode": postcode}
    if not matches:
        raise NotFound(f"There is no customer with that {all_of(clue for clue in clues if clues[clue])}.")
    if len(matches) == 1:
        return await _with_orders(context, matches[0])

    unused = [clue for clue in ("email", "postcode") if not clues[clue]]
    return CandidatesView(
        candidates=tuple(
            Candidate(
                customer=match.id,
                name=match.name,
                email=match.email,
                address=str(match.address) if match.address else None,
            )
            for match in matches[:CANDIDATES_LISTED]
        ),
        more=len(matches) > CANDIDATES_LISTED,
        ask=f"Several customers match. What is the customer's {one_of([*unused, 'order id'])}?",
    )


@tool(effect="read")
async def get_customer(context: Context, customer: CustomerRef) -> CustomerView:
    """Look up one customer: contact details, default address, payment methods and orders."""
    return await _with_orders(context, await load_customer(context, customer))


@tool(effect="write")
async def change_customer_address(context: Context, customer: CustomerRef, address: NewAddress) -> Proposal:
    """Propose a new default address for a customer. Orders already placed keep theirs."""
    found = await load_customer(context, customer)
    new = parse_address(address, await known_addresses(context, found))
    return Proposal(
        change=ChangeCustomerAddress(customer_id=found.id, address=new),
        title="Change the customer's default address",
        order_id=None,
        customer=party(found),
        details=address_details(found.address, new),
        amount=Money(amount=ZERO, currency=context.shop.currency),
        money="No money moves.",
        notifies_customer=False,
        rule="A default address can be changed at any time. Orders already placed keep theirs.",
        changes_address=True,
        basis=(str(found.address),),
        form=tuple(address_fields(new)),
    )


async def _with_orders(context: Context, customer: Customer) -> CustomerView:
    return customer_view(customer, await load_orders(context, customer.id), context.shop.currency)
