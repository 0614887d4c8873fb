"""Medusa's customers. A guest's record holds only an email, so the rest comes from their orders."""

import re

from tools.model.orders import Customer
from tools.model.shop import CustomerQuery, ShopRefused
from tools.shops.medusa import records
from tools.shops.medusa.api import Api, TooMany
from tools.shops.search_keys import is_same_phone, name_words, phone_digits, postcode_key
from tools.values.countries import country_code, country_name
from tools.values.postal import Address, has_chinese
from tools.values.text import _


def is_id(text: str) -> bool:
    """Only such text may become part of a filter. An import can choose its own ids, with any prefix."""
    return re.fullmatch(r"[\w.:/-]{1,255}", text, re.ASCII) is not None


def to_address(record: records.Address) -> Address:
    code = record.country_code.upper()
    return Address(
        address1=record.address_1,
        address2=record.address_2,
        city=record.city,
        state=record.province,
        zip=record.postal_code,
        country=country_name(code) if country_code(code) == code else code,
    )


def from_address(address: Address) -> dict[str, str]:
    """With every field, as Medusa keeps the old value of one that is left out."""
    if (code := country_code(address.country)) is None:
        raise ShopRefused(_("Medusa needs a country that has a two-letter code."))
    return {
        "address_1": address.address1,
        "address_2": address.address2,
        "city": address.city,
        "province": address.state,
        "postal_code": address.zip,
        "country_code": code.lower(),
    }


def default_address(record: records.Customer) -> records.Address | None:
    return max(record.addresses, key=lambda each: each.is_default_shipping, default=None)


def to_customer(record: records.Customer, order: records.Buyer | None) -> Customer:
    sources: list[records.Customer | records.Address] = [record]
    sources += [order.billing_address, order.shipping_address] if order else []
    address = default_address(record)
    return Customer(
        id=record.id,
        name=next(filter(None, map(_name, sources)), ""),
        email=record.email or (order and order.email) or None,
        phone=next((each.phone for each in sources if each.phone), None),
        address=to_address(address) if address else None,
    )


class Customers:
    def __init__(self, api: Api) -> None:
        self._api = api

    async def record(self, customer_id: str) -> records.Customer | None:
        if not is_id(customer_id):
            return None
        query = {"id": customer_id, "fields": records.Customer.FIELDS}
        return next(iter(await self._api.every(records.Customer, "customers", query)), None)

    async def get(self, customer_id: str) -> Customer | None:
        if record := await self.record(customer_id):
            return to_customer(record, await self._latest({"customer_id": customer_id}))
        order = await self._latest({"id": customer_id}) if is_id(customer_id) else None
        return to_customer(records.Customer(id=customer_id), order) if order else None

    async def ids_of_person(self, customer_id: str) -> list[str]:
        """A guest who later registers has two records, with one email."""
        if (record := await self.record(customer_id)) is None:
            return []
        search = {"q": record.email, "fields": "id,email"}
        hits = await self._api.every(records.Customer, "customers", search) if record.email else []
        return sorted(
            {record.id, *(hit.id for hit in hits if hit.email.casefold() == record.email.casefold())}
        )

    async def find(self, query: CustomerQuery, limit: int) -> list[Customer]:
        """Medusa's search takes one piece of text and is loose, so each hit is compared here."""
        if not (term := _search_term(query)):
            return []
        found: dict[str, None] = {}
        try:
            search = {"q": term, "fields": records.Customer.FIELDS}
            async for record in self._api.each(records.Customer, "customers", search):
                if _matches(query, record.email, [record, *record.addresses]):
                    found[record.id] = None
                if len(found) >= limit:
                    break
            search = {"q": term, "fields": records.Buyer.FIELDS}
            if len(found) < limit and not (found and query == CustomerQuery(email=query.email)):
                async for order in self._api.each(records.Buyer, "orders", search):
                    if _matches(query, order.email, [order.billing_address, order.shipping_address]):
                        found[order.customer_id or order.id] = None
                    if len(found) >= limit:
                        break
        except TooMany:
            raise ShopRefused(
                _("Too many of Medusa's customers come close. I need the email or an order id.")
            ) from None
        return [customer for each in found if (customer := await self.get(each))]

    async def _latest(self, which: dict[str, str]) -> records.Buyer | None:
        query = which | {"order": "-display_id", "fields": records.Buyer.FIELDS}
        return next(iter(await self._api.first(records.Buyer, "orders", query, 1)), None)


def _name(source: records.Customer | records.Address) -> str:
    first, last = source.first_name, source.last_name
    return last + first if has_chinese(last) else f"{first} {last}".strip()


def _search_term(query: CustomerQuery) -> str:
    if query.email:
        return query.email if "@" in query.email else ""
    if query.name:
        longest: str = max(re.findall(r"\w+", query.name), key=len, default="")
        return longest[-1] if has_chinese(longest) else longest  # family and given name are stored apart
    return phone_digits(query.phone or "")[-4:]  # however the rest is spaced


def _matches(query: CustomerQuery, email: str, sources: list[records.Customer | records.Address]) -> bool:
    postcodes = {postcode_key(each.postal_code) for each in sources if isinstance(each, records.Address)}
    return (
        (not query.email or query.email.casefold() == email.casefold())
        and (not query.name or any(name_words(query.name) <= name_words(_name(each)) for each in sources))
        and (not query.phone or any(is_same_phone(query.phone, each.phone) for each in sources))
        and (not query.postcode or postcode_key(query.postcode) in postcodes)
    )
