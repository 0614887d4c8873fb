"""Addresses, to and from Shopify."""

import re

import i18naddress  # type: ignore[import-untyped]

from tools.model.shop import ShopRefused
from tools.shops.shopify.records import MailingAddress
from tools.values.countries import country_code, country_name, folded
from tools.values.postal import Address
from tools.values.text import _

_WRITTEN_AS_CODES = ("US", "CA", "AU", "IT", "BR")
_FIELD_NAMES = {
    "zip": _("postcode"),
    "province": _("state or province"),
    "provinceCode": _("state or province"),
}


def to_address(found: MailingAddress) -> Address:
    code = found.country_code_v2
    return Address(
        address1=found.address1,
        address2=found.address2,
        city=found.city,
        state=found.province_code if code in _WRITTEN_AS_CODES else found.province,
        zip=found.zip,
        country=country_name(code) if country_code(code) else code,
    )


def to_input(new: Address, old: MailingAddress | None) -> dict[str, str]:
    """Shopify overwrites every field, so the recipient's name, company and phone are sent again."""
    if (code := country_code(new.country)) is None:
        raise ShopRefused(_("Shopify needs the address's country, and I do not know that one."))
    fields = {
        "address1": new.address1,
        "address2": new.address2,
        "city": new.city,
        "zip": new.zip,
        "countryCode": code,
    }
    if old:
        fields |= {
            "firstName": old.first_name,
            "lastName": old.last_name,
            "company": old.company,
            "phone": old.phone,
        }
    if old and old.country_code_v2 == code and old.province and folded(old.province) == folded(new.state):
        return fields | {"provinceCode": old.province_code}
    if not new.state or re.fullmatch(r"[A-Z]{1,3}", new.state):
        return fields | {"provinceCode": new.state}
    if i18naddress.get_validation_rules({"country_code": code}).country_area_choices:
        # Deprecated, but the only field that takes a name, and Shopify's codes follow no standard.
        return fields | {"province": re.sub(r"^(?:Co\.?|County) ", "", new.state)}
    return fields | {"city": f"{new.city}, {new.state}"}  # such as a county, which Shopify would drop


def as_input(found: MailingAddress) -> dict[str, str]:
    fields = found.model_dump(by_alias=True, exclude={"id", "province", "country_code_v2"})
    return fields | {"countryCode": found.country_code_v2}


def is_same_place(found: MailingAddress | None, wanted: Address) -> bool:
    """Shopify tidies case and spaces, and the postcode speaks for the state."""
    if found is None or found.country_code_v2 != country_code(wanted.country):
        return False
    fields = to_input(wanted, found)
    return all(
        folded(getattr(found, name)) == folded(fields[name])
        for name in ("address1", "address2", "city", "zip")
    )


def field_name(field: str) -> str:
    return _FIELD_NAMES.get(field, field.removesuffix("Code"))
