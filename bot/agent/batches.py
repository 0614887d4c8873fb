"""A call whose `order_id` stands for several orders: a list from find_orders, or ids with commas."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from bot.memory.records import Message, ToolMessage
from tools import OPERATIONS, Context, Failed, Result, Tool, normalize_order_id
from tools.core.batch import propose_batch
from tools.values.text import _

_NO_ID = "?"
_LIST = re.compile(r"\W*LIST-([0-9a-f]{6})\W*?(?:except\b(.*))?", re.IGNORECASE | re.DOTALL)


async def run_for_orders(
    tool: Tool, context: Context, arguments: Mapping[str, Any], seen: Sequence[Message]
) -> Result[Any]:
    """The arguments have passed the checks on their sources, as one call's do."""
    given, operation = arguments.get("order_id"), OPERATIONS.get(tool.name)
    typed = ",".join(map(str, given)) if isinstance(given, list) else str(given)
    if operation is None or operation.about != "order":
        return await tool.run(context, arguments)
    if named := _LIST.fullmatch(typed):
        listed, taken_out = _listed(f"LIST-{named[1].lower()}", seen), _ids_in(named[2] or "")
        order_ids = [each for each in listed if each not in taken_out]
        # An exception that misses would leave its order on the card.
        if not order_ids or not set(taken_out) <= set(listed):
            return Failed(
                _("I could not tell which orders you mean."),
                advice="Call find_orders again. After except, give only ids from that list, with commas.",
            )
    elif len(order_ids := _ids_in(typed)) < 2 or _NO_ID in order_ids:
        return await tool.run(context, arguments)
    return await propose_batch(operation, context, arguments, order_ids)


def _ids_in(text: str) -> list[str]:
    parts = filter(None, (each.strip() for each in re.split(r"[,;]|\band\b", text)))
    return list(dict.fromkeys(normalize_order_id(f"#{p}" if p.isdigit() else p) or _NO_ID for p in parts))


def _listed(list_id: str, seen: Sequence[Message]) -> list[str]:
    """From our own result, so that the model can neither add an order nor lose one."""
    for message in seen:
        if isinstance(message, ToolMessage) and message.name == "find_orders":
            found = json.loads(message.text).get("result") or {}
            if found.get("list_id") == list_id:
                return [*(each["order_id"] for each in found["orders"]), *found.get("other_order_ids", ())]
    return []
