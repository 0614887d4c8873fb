"""The shop that a task's gold calls leave behind, and how another differs from it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bot.evals.tau2.tasks import GoldCall, Task
from bot.toolbox.tool_runner import Nobody
from tools import TOOLS, Context, Ok, Proposal, Rules, read_only
from tools.core.proposal import ToolCall
from tools.helpdesks.builtin import BuiltinHelpdesk
from tools.shops.builtin import BuiltinShop
from tools.shops.builtin.records import Json

WRITES = {
    "return_delivered_order_items": "return_items",
    "exchange_delivered_order_items": "exchange_items",
    "cancel_pending_order": "cancel_order",
    "modify_pending_order_items": "change_order_items",
    "modify_pending_order_address": "change_order_address",
    "modify_pending_order_payment": "change_order_payment",
    "modify_user_address": "change_customer_address",
}
_ADDRESS_FIELDS = ("address1", "address2", "city", "state", "zip", "country")
_COMPARED = ("products", "users", "orders")


def has_writes(task: Task) -> bool:
    return any(call.name in WRITES for call in task.gold_calls)


async def gold_shop(shop: Json, calls: Sequence[GoldCall], folder: Path) -> Json:
    """A gold call that the rules refuse changes nothing, as in the benchmark."""
    scratch = BuiltinShop(folder)
    scratch.import_data(shop, replace=True)
    context = Context(
        shop=read_only(scratch),
        rules=Rules(preset="strict"),
        now=datetime.now(UTC),
        helpdesk=BuiltinHelpdesk(folder),
        team=Nobody(),
        request_id="gold",
    )
    for number, call in enumerate(calls):
        if call.name in WRITES:
            result = await TOOLS[WRITES[call.name]].run(context, _our_arguments(call))
            if isinstance(result, Ok) and isinstance(result.value, Proposal):
                assert not isinstance(result.value.change, ToolCall)
                await scratch.apply(f"gold-{number}", result.value.change)
    return scratch.export_data()


def _our_arguments(call: GoldCall) -> dict[str, Any]:
    given = dict(call.arguments)
    if "address1" in given:
        given["address"] = ", ".join(filter(None, [given.pop(name, "") for name in _ADDRESS_FIELDS]))
    if "user_id" in given:
        given["customer"] = given.pop("user_id")
    return given


def differences(gold: Json, actual: Json) -> Iterator[tuple[str, Any, Any]]:
    """Each field that differs, with its gold value and its actual one."""
    for section in _COMPARED:
        for key, record in gold[section].items():
            other = actual[section][key]
            for name in sorted(record.keys() | other.keys()):
                if record.get(name) != other.get(name):
                    yield f"{key} {name}", record.get(name), other.get(name)
