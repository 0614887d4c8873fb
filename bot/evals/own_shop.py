"""A scenario that brings a shop of its own, in the format of `shop import`, or its own rules."""

from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from bot.evals.scenario import Scenario
from tools.shops.builtin.records import Json

_FLAGS = ("available", "gift", "opened_by_card", "ships", "gift_card", "by_card", "on_hold", "disputed")


def shop_of(scenario: Scenario, usual: Json, today: date) -> Json:
    """Dates move on with the calendar, so that a return window is as open as it was on `as_of`."""
    if scenario.shop is None:
        return usual
    shop: Json = _typed(scenario.shop, "", today - (scenario.as_of or today))
    return {"products": {}, "users": {}, "orders": {}} | shop


def policy_of(scenario: Scenario, today: date) -> Json:
    """Tables of countersign.toml. A holiday window moves on as the orders do."""
    tables: Json = {}
    if scenario.rules is not None:
        tables["rules"] = _typed_rule(scenario.rules, "", today - (scenario.as_of or today))
    if scenario.self_approval_limit is not None:
        tables["approvals"] = {"self_approval_limit": scenario.self_approval_limit}
    return tables


def _typed_rule(value: Any, name: str, since: timedelta) -> Any:
    if isinstance(value, dict):
        within = name if name == "category_window_days" else None
        return {key: _typed_rule(each, within or key, since) for key, each in value.items()}
    if isinstance(value, list):
        return [_typed_rule(each, name, since) for each in value]
    with suppress(ValueError, OverflowError):
        if name.endswith("_days"):
            return int(value)
        if name in ("bought_from", "bought_until", "return_until"):
            return date.fromisoformat(str(value)) + since
    return value


def _typed(value: Any, name: str, since: timedelta) -> Any:
    """A scenario's values are all read as text. What is wrong is left for the shop's own check to name."""
    if isinstance(value, dict) and name != "options":
        return {key: _typed(each, key, since) for key, each in value.items()}
    if isinstance(value, list):
        return [_typed(each, name, since) for each in value]
    if name in _FLAGS and isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), value)
    if name.rpartition("_")[2] == "at" and isinstance(value, str):
        with suppress(ValueError, OverflowError):
            return (datetime.fromisoformat(value) + since).isoformat()
    return value
