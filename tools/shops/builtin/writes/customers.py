"""A customer's name, email and phone."""

from datetime import datetime

from tools.model.shop import CustomerQuery, Receipt, ShopRefused
from tools.operations.change_customer_details import ChangeCustomerDetails
from tools.shops.builtin.tables import Tables
from tools.shops.builtin.writes.base import BuiltinWrite, writes
from tools.values.text import _


@writes.handles(ChangeCustomerDetails)
class CustomerDetails(BuiltinWrite[ChangeCustomerDetails]):
    def carry_out(self, tables: Tables, now: datetime, reference: str) -> Receipt:
        change = self.change
        user = self._user(tables, change.customer_id)
        holders = tables.find_customers(CustomerQuery(email=change.email), 2)
        if any(each.id != change.customer_id for each in holders):
            raise ShopRefused(_("Another customer has that email address."))
        user |= change.model_dump(include={"email", "phone"}, exclude_none=True)
        if change.name:
            user["name"]["first_name"], user["name"]["last_name"] = change.first_and_last_name
        tables.save_user(user)
        return Receipt(reference=reference, summary=_("The customer's details are changed."))
