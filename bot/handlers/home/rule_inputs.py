"""The rules that App Home can change, as the text in a form and back."""

import asyncio
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from bot.approvals.authority import mandate_for
from bot.config.policy import Policy
from bot.config.settings import Settings
from bot.conversation.lookups import NoAnswer
from bot.handlers.home.rule_names import unknown_names
from bot.inbox.ui_actions import HOME
from tools import Shop, ShopUnavailable
from tools.values.text import _, joined

LABELS = {
    "window_days": _("Return window, in days from delivery"),
    "category_window_days": _("Windows by category or product"),
    "excluded_categories": _("Excluded from returns"),
    "self_approval_limit": _("Self-approval limit"),
}
HINTS = {
    "window_days": _("A number, or: unlimited"),
    "category_window_days": _("One a line, such as Electronics: 14"),
    "excluded_categories": _("One category, tag or product a line"),
    "self_approval_limit": _("Above it, a card needs an approver. Channels and operations keep their own."),
}

_SHOP_SECONDS = 30
_DAYS = re.compile(r"(\d{1,4}) ?(?:d|days?|天)?")
_AMOUNT = re.compile(r"[$€£¥]? ?((?:\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?:\.\d{1,2})?)")


def values_in(policy: Policy, settings: Settings) -> dict[str, Any]:
    limit = mandate_for(settings, policy, HOME).limit
    return {name: getattr(policy.rules.returns, name, limit) for name in LABELS}


def as_text(value: object) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{name}: {days}" for name, days in value.items())
    return "\n".join(value) if isinstance(value, tuple) else str(value)


def parsed(typed: Mapping[str, str]) -> dict[str, Any]:
    """Raises NoAnswer for what is not clear."""
    windows = [
        re.fullmatch(r"(.+?)\s*[:=：]\s*([^:=：]+)", line) for line in _lines(typed["category_window_days"])
    ]
    if not all(windows):
        raise NoAnswer(_("Give each category its own line, with a colon before the days."))
    if not (limit := _AMOUNT.fullmatch(_folded(typed["self_approval_limit"]))):
        raise NoAnswer(_("Give the limit as an amount, such as 200 or 1,250.50."))
    return {
        "window_days": _days(typed["window_days"]),
        "category_window_days": {found[1]: _days(found[2]) for found in windows if found},
        "excluded_categories": tuple(dict.fromkeys(_lines(typed["excluded_categories"]))),
        "self_approval_limit": Decimal(limit[1].replace(",", "")),
    }


async def check_names(shop: Shop, new: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """Raises NoAnswer. Only added names are looked up, so a limit can be changed while the shop is down."""
    lists = ("category_window_days", "excluded_categories")
    if added := [name for each in lists for name in new[each] if name not in now[each]]:
        try:
            async with asyncio.timeout(_SHOP_SECONDS):
                unknown = await unknown_names(shop, added)
        except (ShopUnavailable, TimeoutError, ConnectionError):
            raise NoAnswer(_("The shop did not answer."), outage=True) from None
        if unknown:
            raise NoAnswer(joined(unknown))


def _days(typed: str) -> int | str:
    if _folded(typed) in ("unlimited", "不限"):
        return "unlimited"
    if (found := _DAYS.fullmatch(_folded(typed))) and int(found[1]) <= 3650:
        return int(found[1])
    raise NoAnswer(_("Give a window as a number of days from 0 to 3650, or as unlimited."))


def _lines(typed: str) -> list[str]:
    return [line for each in typed.splitlines() if (line := each.strip(" \t•-,，"))]


def _folded(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().lower()
