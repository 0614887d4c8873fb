import re
from typing import Annotated, Literal

from pydantic import Field

from tools.core.context import Context
from tools.core.forms import Form
from tools.core.operation import Draft, operation
from tools.core.proposal import Detail, FormField
from tools.model.changes import Change
from tools.model.orders import Customer
from tools.model.shop import CustomerQuery
from tools.values.personal import Personal
from tools.values.result import Refusal
from tools.values.text import _


class ChangeCustomerDetails(Change, frozen=True):
    """What is None stays as it is."""

    kind: Literal["change_customer_details"] = "change_customer_details"
    customer_id: str
    name: str | None = None
    email: str | None = None
    phone: str | None = None

    @property
    def first_and_last_name(self) -> tuple[str, str]:
        first, _space, last = (self.name or "").rpartition(" ")
        return (first, last) if first else (last, "")


_LABELS = {"name": _("Name"), "email": _("Email"), "phone": _("Phone")}
_SHAPES = {
    "name": (r"[^\d@<>\[\]]+", _("That is not a name.")),
    "email": (r"[^\s@<>,;:\[\]|]+@(?:[\w-]+\.)+\w{2,}", _("That is not an email address.")),
    "phone": (r"\+?(?:[ ()./-]*\d){7,15}", _("That is not a phone number.")),
}


async def _details_input(form: Form) -> list[FormField]:
    values = {part: getattr(form.change, part, None) or getattr(form.subject, part) for part in _LABELS}
    return [
        FormField(
            name=part, label=_LABELS[part], kind="text", values=(value,) if value else (), required=False
        )
        for part, value in values.items()
        if part in form.context.rules.customers.editable
    ]


@operation(
    change=ChangeCustomerDetails,
    button=_("Change contact details"),
    position=105,
    enabled=lambda rules: rules.customers.editable,
    rare=True,
    asked_by="e-?mail|phone|number|name|邮箱|电话|姓名",
    done=_("The customer's details are changed."),
    form=[_details_input],
    staff_only=True,
)
async def change_customer_details(
    context: Context,
    customer: Customer,
    name: Annotated[str | None, Personal("PERSON"), Field(max_length=200)] = None,
    email: Annotated[str | None, Personal("EMAIL"), Field(max_length=320)] = None,
    phone: Annotated[str | None, Personal("PHONE"), Field(max_length=40)] = None,
) -> Draft:
    """Propose a customer's new name, email or phone."""
    given = {"name": name, "email": email, "phone": phone}
    new = {part: " ".join(value.split()) for part, value in given.items() if value}
    new = {part: value for part, value in new.items() if value != getattr(customer, part)}
    if not new:
        raise Refusal(_("I need a name, an email or a phone number that the customer does not have yet."))
    for part, value in new.items():
        if part not in context.rules.customers.editable:
            raise Refusal(
                _("This shop does not let that detail be changed (rule customers.editable)."),
                "Offer to hand off.",
            )
        shape, wrong = _SHAPES[part]
        if not re.fullmatch(shape, value):
            raise Refusal(wrong, "Ask staff for it.")
    if "email" in new:
        holders = await context.shop.find_customers(CustomerQuery(email=new["email"]), 2)
        if any(each.id != customer.id for each in holders):
            raise Refusal(_("Another customer has that email address."), "Offer to hand off.")
    return Draft(
        ChangeCustomerDetails(
            customer_id=customer.id, name=new.get("name"), email=new.get("email"), phone=new.get("phone")
        ),
        title=_("Change the customer's details"),
        details=[
            Detail(label=_LABELS[part], before=getattr(customer, part) or _("none"), value=value)
            for part, value in new.items()
        ],
        rule=_("A customer's details can be changed at any time."),
        needs_approver=_("A new email address hands over the account.") if "email" in new else None,
        basis=[getattr(customer, part) or "" for part in new],
    )
