"""A customer's contact details, and a discount code for them."""

from datetime import UTC, datetime, timedelta

from tools.model.shop import Receipt, ShopRefused
from tools.operations.change_customer_details import ChangeCustomerDetails
from tools.operations.create_discount_code import CreateDiscountCode
from tools.shops.shopify.client import Json
from tools.shops.shopify.faults import InputRefused
from tools.shops.shopify.marks import marked
from tools.shops.shopify.records import Account
from tools.shops.shopify.writes.base import StoreWrite, writes
from tools.values.text import _, joined

_NO_RECORD = _("This customer has no record in Shopify.")
_REFUSED = {
    "email": _("Shopify does not accept the email address. Another customer may have it."),
    "phone": _("Shopify does not accept the phone number. Another customer may have it."),
}


@writes.handles(ChangeCustomerDetails)
class Details(StoreWrite[ChangeCustomerDetails]):
    """Setting them twice does no harm, so the details themselves are the receipt."""

    scopes, can_notify = ("write_customers",), False

    async def find_receipt(self) -> Receipt | None:
        change = self.change
        if (account := await self.shop.customers.account(change.customer_id)) is None:
            return None
        pairs = [
            (change.name, account.display_name),
            (
                change.email and change.email.lower(),
                (account.default_email_address or {}).get("emailAddress", "").lower(),
            ),
            (await self._phone(account), (account.default_phone_number or {}).get("phoneNumber")),
        ]
        return self._receipt() if all(new in (None, old) for new, old in pairs) else None

    async def apply(self) -> Receipt:
        change = self.change
        if (account := await self.shop.customers.account(change.customer_id)) is None:
            raise ShopRefused(_NO_RECORD)
        new = {"id": account.id, "email": change.email, "phone": await self._phone(account)}
        if change.name:
            new["firstName"], new["lastName"] = change.first_and_last_name
        try:
            await self.client.mutate("customer_update", input={k: v for k, v in new.items() if v is not None})
        except InputRefused as refusal:  # Shopify's own message may quote them
            said = [_REFUSED[each] for each in dict.fromkeys(refusal.fields) if each in _REFUSED]
            raise ShopRefused(joined(said or [_("Shopify does not accept those details.")])) from None
        return self._receipt()

    async def _phone(self, account: Account) -> str | None:
        if not (phone := self.change.phone):
            return None
        home = account.default_address.country_code_v2 if account.default_address else None
        return await self.shop.customers.international(phone, home) or phone

    def _receipt(self) -> Receipt:
        said = [
            _("The customer's details are changed."),
            _("Orders that are already placed keep the old ones."),
        ]
        return Receipt(reference=self.mark, summary=joined(said))


@writes.handles(CreateDiscountCode)
class DiscountCode(StoreWrite[CreateDiscountCode]):
    """Shopify refuses a second discount with the same code."""

    scopes, can_notify = ("write_discounts",), False

    async def find_receipt(self) -> Receipt | None:
        answer = await self.client.query("discount", code=self.change.code(self.action_id))
        return await self._receipt() if answer["codeDiscountNodeByCode"] else None

    async def apply(self) -> Receipt:
        change, now = self.change, datetime.now(UTC)
        if (account := await self.shop.customers.account(change.customer_id)) is None:
            raise ShopRefused(_NO_RECORD)
        value: Json = (
            {"percentage": float(change.percent / 100)}
            if change.percent
            else {"discountAmount": {"amount": f"{change.amount:f}", "appliesOnEachItem": False}}
        )
        discount = {
            "code": change.code(self.action_id),
            "title": marked(change.reason, self.mark),
            "startsAt": now.isoformat(),
            "endsAt": (now + timedelta(change.valid_days)).isoformat(),
            "usageLimit": 1,
            "context": {"customers": {"add": [account.id]}},
            "customerGets": {"items": {"all": True}, "value": value},
        }
        try:
            await self.client.mutate("discount_create", input=discount)
        except InputRefused:
            if await self.find_receipt() is None:
                raise
        return await self._receipt()

    async def _receipt(self) -> Receipt:
        summary = self.change.summary(self.action_id, (await self.orders.store.get()).currency_code)
        return Receipt(reference=self.change.code(self.action_id), summary=summary)
