"""The settings that App Home can change, as the text in a form and back."""

import asyncio
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from babel.numbers import get_currency_symbol, is_currency

from bot.approvals.authority import mandate_for
from bot.config import typed_values
from bot.config.policy import ACTION_LIMIT, Policy
from bot.config.settings import Settings
from bot.conversation.lookups import NoAnswer
from bot.handlers.home.rule_names import unknown_names
from bot.handlers.home.typed_dates import as_line, holiday_window
from bot.inbox.ui_actions import HOME
from bot.slack.views.forms import MAX_TEXT
from bot.slack.views.home import LIMITS, VOICE
from tools import Shop, ShopUnavailable
from tools.core.abilities import SEND_REPLY, why_not
from tools.core.operation import OPERATIONS
from tools.rules.settings import HolidayWindow
from tools.shops.emails import customer_emails
from tools.values.text import _, joined

_SHOP_SECONDS = 30
_SIGNS = "€£¥₹₩"  # not $, which many currencies are called at home
_NOTHING = ("", "none", "no", "free", "-", "无")


@dataclass(frozen=True)
class Input:
    label: str
    read: Callable[[str, Shop], Any]  # raises NoAnswer for what is not clear
    hint: str = ""
    most: int = 30  # characters
    required: bool = False
    options: tuple[tuple[str, str], ...] = ()  # each a value and its label


def inputs_of(form: str, shop: Shop, policy: Policy) -> dict[str, Input]:
    if form == LIMITS:
        return {
            ACTION_LIMIT + name: Input(each.button, _own_limit, _IF_EMPTY[bool(each.usually_approver)])
            for name, each in OPERATIONS.items()
            if name not in (SEND_REPLY, *policy.tools.off)
            and not (each.needs_approver or why_not(name, each.effect, shop.abilities))
        }
    if form == VOICE:
        return _VOICE | (_EMAILS if customer_emails(shop) else {})
    return _RULES


def values_in(policy: Policy, settings: Settings, shop: Shop) -> dict[str, Any]:
    emails, chosen = customer_emails(shop), policy.rules.customers.emails
    return {
        **dict(policy.rules.returns),
        **dict(policy.agent),
        **{ACTION_LIMIT + name: None for name in OPERATIONS},
        **{ACTION_LIMIT + name: each.self_approval_limit for name, each in policy.approvals.actions.items()},
        "self_approval_limit": mandate_for(settings, policy, HOME).limit,
        "customer_emails": bool(emails and emails.usual) if chosen is None else chosen,
    }


def as_text(value: object) -> str:
    match value:
        case dict():
            return "\n".join(f"{name}: {days}" for name, days in value.items())
        case tuple():
            return "\n".join(map(as_text, value))
        case HolidayWindow():
            return as_line(value)
        case bool():
            return "on" if value else "off"
    return "" if value is None else str(value)


def changed_values(
    inputs: Mapping[str, Input], typed: Mapping[str, str], now: Mapping[str, Any], shop: Shop
) -> dict[str, Any]:
    """Raises NoAnswer, with every input that is not clear. What was not touched is not read again."""
    changed, unclear = {}, []
    for name, each in inputs.items():
        if name in typed and typed[name] != as_text(now[name]):
            try:
                value = each.read(typed[name], shop)
            except NoAnswer as cause:
                unclear.append(_("{label}: {cause}", label=each.label, cause=cause.args[0]))
                continue
            # Where two category windows fit, their order decides.
            if value != now[name] or (isinstance(value, dict) and list(value) != list(now[name])):
                changed[name] = value
    if unclear:
        raise NoAnswer(joined(unclear))
    return changed


async def check_names(shop: Shop, new: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """Raises NoAnswer. Only added names are looked up, so a limit can be changed while the shop is down."""
    lists = ("category_window_days", "excluded_categories")
    if added := [name for each in lists for name in new.get(each, ()) if name not in now[each]]:
        try:
            async with asyncio.timeout(_SHOP_SECONDS):
                unknown = await unknown_names(shop, added)
        except (ShopUnavailable, TimeoutError, ConnectionError):
            raise NoAnswer(_("The shop did not answer."), outage=True) from None
        if unknown:
            raise NoAnswer(joined(unknown))


def _days(typed: str, _shop: Shop) -> int | str:
    try:
        days = typed_values.days(_folded(typed))
    except ValueError:
        raise NoAnswer(_("Give a window as a number of days from 0 to 3650, or as unlimited.")) from None
    return int(days) if days.isdigit() else days


def _windows(typed: str, shop: Shop) -> dict[str, int | str]:
    windows = [re.fullmatch(r"(.+?)\s*[:=：]\s*([^:=：]+)", line) for line in _lines(typed)]
    if not all(windows):
        raise NoAnswer(_("Give each category its own line, with a colon before the days."))
    return {found[1]: _days(found[2], shop) for found in windows if found}


def _holidays(typed: str, shop: Shop) -> tuple[HolidayWindow, ...]:
    today = datetime.now(ZoneInfo(shop.abilities.time_zone)).date()
    return tuple(holiday_window(line, today) for line in _lines(typed))


def _amount(typed: str, shop: Shop) -> Decimal:
    try:
        amount = Decimal(typed_values.amount(typed := _folded(typed)))
    except ValueError:
        amount = None
    if amount is None or amount >= 10**9:
        raise NoAnswer(_("Give an amount, such as 200 or 1,250.50."))
    if shop.currency and _names_another_currency(typed, shop.currency):
        raise NoAnswer(_("Give the amount in the shop's currency, {currency}.", currency=shop.currency))
    return amount


def _names_another_currency(typed: str, currency: str) -> bool:
    own = get_currency_symbol(currency, "en")
    codes = [
        code for code in re.findall(r"\b[A-Z]{3}\b", re.sub(r"\d", " ", typed.upper())) if is_currency(code)
    ]
    signs = _SIGNS + "$" * any(sign in own for sign in _SIGNS)
    return any(code != currency for code in codes) or any(s in typed and s not in own for s in signs)


def _own_limit(typed: str, shop: Shop) -> Decimal | None:
    return _amount(typed, shop) if typed.strip() else None


def _fee(typed: str, shop: Shop) -> Decimal:
    return Decimal(0) if _folded(typed) in _NOTHING else _amount(typed, shop)


def _percent(typed: str, _shop: Shop) -> Decimal:
    if _folded(typed) in _NOTHING:
        return Decimal(0)
    found = re.fullmatch(r"(\d{1,3}(?:[.,]\d\d?)?) ?(?:%|per ?cent)?", _folded(typed))
    if not found or (percent := Decimal(found[1].replace(",", "."))) > 100:
        raise NoAnswer(_("Give a percentage from 0 to 100."))
    return percent


def _text(typed: str, _shop: Shop) -> str:
    return typed.strip()


def _names(typed: str, _shop: Shop) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_lines(typed)))


def _words(typed: str, shop: Shop) -> tuple[str, ...]:
    return _names(re.sub("[,，]", "\n", typed), shop)


def _lines(typed: str) -> list[str]:
    return [line for each in typed.splitlines() if (line := each.strip(" \t•-,，"))]


def _folded(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().lower()


_RULES = {
    "window_days": Input(
        _("Return window, in days from delivery"), _days, _("A number, or: unlimited"), required=True
    ),
    "category_window_days": Input(
        _("Windows by category or product"), _windows, _("One a line, such as Electronics: 14"), MAX_TEXT
    ),
    "holiday_windows": Input(
        _("Holiday windows"),
        _holidays,
        _("One a line, such as Christmas: orders from 1 Nov to 24 Dec, return by 31 Jan"),
        MAX_TEXT,
    ),
    "excluded_categories": Input(
        _("Excluded from returns"), _names, _("One category, tag or product a line"), MAX_TEXT
    ),
    "fee": Input(_("Return fee"), _fee, _("An amount that is kept of each return's refund")),
    "fee_percent": Input(_("Return fee in percent"), _percent, _("Of the goods, kept on top of that amount")),
    "self_approval_limit": Input(
        _("Self-approval limit"),
        _amount,
        _("Above it, a card needs an approver. Channels and operations keep their own."),
        required=True,
    ),
}
_IF_EMPTY = {False: "", True: _("If this is empty, it always needs an approver.")}
_VOICE = {
    "tone": Input(_("Tone"), _text, _("How answers and replies sound. The local model ignores it."), 500),
    "signature": Input(_("Signature"), _text, _("Goes under each reply to a customer"), 500),
    "banned_words": Input(_("Words to avoid"), _words, _("One word or phrase a line"), MAX_TEXT),
}
_EMAILS = {
    "customer_emails": Input(
        _("The shop's own emails about cancellations, refunds and changed items"),
        lambda typed, _shop: typed == "on",
        required=True,
        options=(("on", _("Send them to the customer")), ("off", _("Don't send them"))),
    )
}
