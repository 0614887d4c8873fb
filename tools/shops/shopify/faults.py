"""What Shopify's ways of saying no mean to staff."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from tools.model.shop import ShopNeedsFix, ShopRefused, ShopUnavailable
from tools.shops.shopify.documents import API_VERSION
from tools.values.text import _, all_of, joined

_BY_STATUS = {
    402: _("Shopify has frozen the store. Settle its bill in the Shopify admin."),
    403: _("Shopify does not let the app into this store. Install it there again (docs/shopify.md)."),
    404: _("There is no Shopify store at SHOPIFY_URL. Use the store's myshopify.com address."),
    423: _("Shopify has locked the store. Contact Shopify Support."),
}
_OUTCOME_UNKNOWN = ("INTERNAL_ERROR", "IDEMPOTENCY_CONCURRENT_REQUEST")
_LONGEST_MESSAGE = 300


class InputRefused(ShopRefused):
    def __init__(self, text: str, fields: Sequence[str], codes: Sequence[str | None]) -> None:
        super().__init__(text)
        self.fields, self.codes = fields, codes


class ScopeMissing(ShopNeedsFix):
    pass


def missing_scopes(scopes: Iterable[str]) -> ScopeMissing:
    return ScopeMissing(
        _(
            "The Shopify app lacks the scope {scopes}. Add it to a new version of the app in the Dev"
            " Dashboard, and release that (docs/shopify.md).",
            scopes=all_of(scopes),
        )
    )


class DataWithheld(ShopNeedsFix):
    pass


def data_withheld(plan: str | None = None) -> DataWithheld:
    fix = _(
        "Shopify withholds customers' details from the app, so no order can be read. Give it access to "
        "protected customer data, with name, address, email and phone (docs/shopify.md)."
    )
    why = _("Shopify may allow that only on the Grow plan or a higher one.")
    if plan:
        why = _(
            "Shopify may allow that only on the Grow plan or a higher one, and this store is on {plan}.",
            plan=plan,
        )
    return DataWithheld(joined([fix, why]))


def of_status(status: int) -> Exception:
    if fix := _BY_STATUS.get(404 if 300 <= status < 400 else status):
        return ShopNeedsFix(fix)
    return ShopUnavailable(f"Shopify answered with HTTP {status}")


def code_of(error: dict[str, Any]) -> str | None:
    code: str | None = (error.get("extensions") or {}).get("code")
    return code


def of_errors(errors: Sequence[dict[str, Any]], *, ran: bool) -> Exception:
    """For the `errors` beside `data`. Their text may quote our variables, so it is never passed on."""
    code, message = code_of(errors[0]), str(errors[0].get("message"))
    if "not approved to" in message:
        return data_withheld()
    if code == "ACCESS_DENIED":
        if scope := re.search(r"`(\w+)` access scope", message):
            return missing_scopes([scope[1] if "_" in scope[1] else f"write_{scope[1]}"])
        return ShopNeedsFix(_("Shopify denies the app access. Give it the scopes listed in docs/shopify.md."))
    if code == "SHOP_INACTIVE":
        return ShopNeedsFix(_BY_STATUS[402])
    if ran or code in (None, "INTERNAL_SERVER_ERROR", "TIMEOUT"):
        return ShopUnavailable("Shopify reported an error of its own")
    if code == "INVALID_VARIABLE":
        return ShopRefused(_("Shopify does not accept one of the values. Make this change in its admin."))
    return ShopNeedsFix(
        _(
            "Shopify no longer accepts a request that was written for its API {version} ({code}). "
            "Upgrade Countersign.",
            version=API_VERSION,
            code=code,
        )
    )


def of_user_errors(errors: Sequence[dict[str, Any]]) -> Exception:
    if any(error.get("code") in _OUTCOME_UNKNOWN for error in errors):
        return ShopUnavailable("Shopify reported an error of its own")
    said = "; ".join(dict.fromkeys(error["message"].rstrip(".") for error in errors))
    fields = [error["field"][-1] for error in errors if error.get("field")]
    return InputRefused(
        _("Shopify refused: {cause}.", cause=said[:_LONGEST_MESSAGE]),
        fields,
        [error.get("code") for error in errors],
    )
