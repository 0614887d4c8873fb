"""A customer's name, email and phone."""

from tools.model.shop import Receipt, ShopRefused
from tools.operations.change_customer_details import ChangeCustomerDetails
from tools.shops.medusa import marks, records
from tools.shops.medusa.writes.base import Backend, writes
from tools.shops.writes import Write
from tools.values.text import _, joined


@writes.handles(ChangeCustomerDetails)
class CustomerDetails(Write[Backend, ChangeCustomerDetails]):
    async def apply(self) -> Receipt:
        change = self.change
        if (customer := await self.shop.customers.record(change.customer_id)) is None:
            raise ShopRefused(_("Medusa has no such customer."))
        if self.action_id not in marks.actions(customer.metadata):
            first, last = change.first_and_last_name if change.name else (None, None)
            await self.shop.api.post(
                f"customers/{customer.id}",
                first_name=first,
                last_name=last,
                email=change.email and change.email.lower(),  # as Medusa's check-out looks for it
                phone=change.phone,
                metadata=marks.with_action(customer.metadata, self.action_id),
            )
        return self._receipt(customer)

    async def find_receipt(self) -> Receipt | None:
        customer = await self.shop.customers.record(self.change.customer_id)
        is_done = customer and self.action_id in marks.actions(customer.metadata)
        return self._receipt(customer) if customer and is_done else None

    def _receipt(self, customer: records.Customer) -> Receipt:
        said = [_("The customer's details are changed."), _("Orders already placed keep the old ones.")]
        if self.change.email and customer.has_account:
            said.append(_("They still sign in with the old email, which Medusa's API cannot change."))
        return Receipt(reference="customer record", summary=joined(said))
