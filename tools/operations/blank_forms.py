"""The short forms that start an operation, and the way from their values to its tool's arguments."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from tools.core.abilities import possible_rules, why_not
from tools.core.context import Context
from tools.core.forms import MOST_OPTIONS, address_fields, method_field
from tools.core.loading import load_customer, load_order
from tools.core.proposal import FormField, Option
from tools.model.orders import Item, Order
from tools.operations.cards import case_line, priced
from tools.operations.open_now import other_methods, qualifying_items
from tools.operations.swaps import load_product_of
from tools.rules.ledger import unit_id
from tools.rules.payments import refund_destinations
from tools.values.address import LABELS, labelled_address
from tools.values.money import formatted
from tools.values.postal import Address
from tools.values.result import Refusal

SWAPS = ("exchange_items", "change_order_items")
MOST_SWAPS = 20

# For a shop that lists no reasons of its own.
USUAL_REASONS = {
    "returns": ("no longer needed", "does not fit", "not as described", "damaged", "wrong item", "other"),
    "cancellations": ("no longer needed", "ordered by mistake", "takes too long", "other"),
    "claims": ("damaged", "missing from the parcel", "wrong item", "lost in transit"),
}


async def blank_form(
    context: Context, operation: str, subject: str, picked: Sequence[str] = ()
) -> list[FormField]:
    """`subject` is an order's or a customer's id. A swap has two steps: the items, then, given those as
    `picked`, their variants. Raises `Refusal` or `NotFound`.
    """
    if operation == "change_customer_address":
        if reason := why_not(operation, "write", context.shop.abilities):
            raise Refusal(reason)
        customer = await load_customer(context, subject)
        return address_fields(customer.address or Address(address1="", city="", country=""))
    order = await load_order(context, subject)
    items = qualifying_items(context, operation, order)
    match operation:
        case "change_order_address":
            return address_fields(order.address)
        case "cancel_order":
            return _reason(context, "cancellations")
        case "return_items":
            return [_items(order, items), *_reason(context, "returns"), *_destination(context, order)]
        case "refund_items":
            return [_items(order, items), *_reason(context, "claims"), *_destination(context, order)]
        case "replace_items":
            return [_items(order, items), *_reason(context, "claims")]
        case "change_order_payment":
            return [method_field("Pay with", order, other_methods(order), other_methods(order)[0])]
        case "complete_return":
            cases = [Option(value=c.reference, label=case_line(order, c)) for c in order.cases if c.is_open]
            return [_choice("reference", "Goods that came back", cases)]
    if not picked and len(items) > 1:
        return [_items(order, items)]
    if len(picked) > MOST_SWAPS:
        raise Refusal(f"A form takes up to {MOST_SWAPS} swaps.")
    by_id = {unit_id(order, item): item for item in items}
    olds = [by_id[each] for each in picked if each in by_id] if picked else items
    if len(olds) < max(len(picked), 1):
        raise Refusal(f"That item is not in order {order.id}.")
    return [await _variants(context, operation, order, index, old) for index, old in enumerate(olds)]


def form_arguments(operation: str, subject: str, entered: Mapping[str, list[str]]) -> dict[str, Any]:
    one = {name: values[0].strip() for name, values in entered.items() if values}
    arguments: dict[str, Any] = {
        "customer" if operation == "change_customer_address" else "order_id": subject
    }
    arguments |= {name: one[name] for name in ("payment_method_id", "reference") if name in one}
    if operation.endswith("_address"):
        arguments["address"] = labelled_address({part: one.get(f"address.{part}", "") for part in LABELS})
    if reason := ": ".join(one[name] for name in ("reason", "remark") if one.get(name)):
        arguments["reason"] = reason
    if "item_ids" in entered:
        arguments["item_ids"] = [unit.partition("*")[0] for unit in entered["item_ids"]]
    if swaps := [(name.split(".", 2)[2], new) for name, new in one.items() if name.startswith("swap.")]:
        arguments["item_ids"], arguments["new_item_ids"] = map(list, zip(*swaps, strict=True))
    return arguments


def _choice(name: str, label: str, options: Sequence[Option]) -> FormField:
    only = (options[0].value,) if len(options) == 1 else ()
    return FormField(name=name, label=label, kind="one", options=tuple(options[:MOST_OPTIONS]), values=only)


def _items(order: Order, items: Sequence[Item]) -> FormField:
    units, seen, options = Counter(unit_id(order, item) for item in items), Counter[str](), []
    for item in items:
        seen[unit := unit_id(order, item)] += 1
        which = f" ({seen[unit]}/{units[unit]})" if units[unit] > 1 else ""
        options.append(Option(value=f"{unit}*{seen[unit]}", label=priced(item, order) + which))
    only = (options[0].value,) if len(options) == 1 else ()
    return FormField(name="item_ids", label="Items", kind="many", options=tuple(options), values=only)


def _reason(context: Context, rule: str) -> list[FormField]:
    own: Sequence[str] = getattr(context.rules, rule).reasons
    choice = _choice("reason", "Reason", [Option(value=e, label=e) for e in own or USUAL_REASONS[rule]])
    return (
        [choice] if own else [choice, FormField(name="remark", label="Details", kind="text", required=False)]
    )


def _destination(context: Context, order: Order) -> list[FormField]:
    """Left empty, the tool's default holds, which may split the refund over the methods that paid."""
    rules = possible_rules(context.rules, context.shop.abilities).refunds
    methods = refund_destinations(rules, order)
    if len(methods) < 2 or (order.gift and rules.gifts_to_store_credit):
        return []
    field = method_field("Refund to, if not the usual way", order, methods, methods[0])
    return [field.model_copy(update={"values": (), "required": False})]


async def _variants(context: Context, operation: str, order: Order, index: int, old: Item) -> FormField:
    same_will_do = operation == "exchange_items" and context.rules.returns.exchange_for_same_item
    options = [
        Option(
            value=each.item_id,
            label=f"{', '.join(each.options.values()) or old.name}, "
            f"{formatted(each.price, context.shop.currency)}",
        )
        for each in (await load_product_of(context, old)).variants
        if each.available and (same_will_do or each.item_id != old.item_id)
    ]
    if not options:
        raise Refusal(f"No other variant of {old.name} is in stock.")
    return _choice(f"swap.{index}.{unit_id(order, old)}", f"In place of {old.label}", options)
