"""The form that edits a card, and the way from its values back to a tool's arguments.

Options do not depend on stock or on other returns, or a waiting card would go stale whenever those move.
The tool checks the choice when it runs again.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tools.core.proposal import FormField, Option, Proposal
from tools.model.orders import Item, Order, Product
from tools.rules.ledger import unit_id
from tools.values.address import LABELS, labelled_address
from tools.values.money import formatted
from tools.values.postal import Address

MOST_OPTIONS = 100  # what Slack shows in one menu
CONDITIONS = {True: "Fit to sell: goes back into stock", False: "Not fit to sell: written off"}
_LEAVE_OUT = "-"
_ADDRESS, _SWAP = "address.", "swap."


def items_field(order: Order, items: Sequence[Item]) -> FormField:
    chosen = _units(unit_id(order, item) for item in items)
    units = dict(zip(_units(unit_id(order, item) for item in order.items), order.items, strict=True))
    shown = {*chosen, *[unit for unit in units if unit not in chosen][: max(MOST_OPTIONS - len(chosen), 0)]}
    options = tuple(
        Option(value=unit, label=_label(order, item)) for unit, item in units.items() if unit in shown
    )
    return FormField(name="item_ids", label="Items", kind="many", options=options, values=tuple(chosen))


def _label(order: Order, item: Item) -> str:
    is_a_line = unit_id(order, item) != item.item_id
    return f"{item.label}, {formatted(item.price, order.currency)}" if is_a_line else item.label


def restock_field(restock: bool) -> FormField:
    options = tuple(Option(value=str(each).lower(), label=label) for each, label in CONDITIONS.items())
    return FormField(
        name="restock", label="Condition", kind="one", options=options, values=(str(restock).lower(),)
    )


def swap_fields(
    order: Order, olds: Sequence[Item], news: Sequence[Item], products: Sequence[Product]
) -> list[FormField]:
    fields = []
    for unit, old, new, product in zip(
        _units(unit_id(order, old) for old in olds), olds, news, products, strict=True
    ):
        variants = sorted(product.variants, key=lambda each: each.item_id != new.item_id)[: MOST_OPTIONS - 1]
        options = [
            Option(value=each.item_id, label=", ".join(each.options.values()) or old.name)
            for each in variants
        ]
        fields.append(
            FormField(
                name=_SWAP + unit,
                label=f"In place of {old.label}",
                kind="one",
                options=(*options, Option(value=_LEAVE_OUT, label="Leave this item as it is")),
                values=(new.item_id,),
            )
        )
    return fields


def reason_field(allowed: Sequence[str], reason: str | None, *, required: bool = True) -> FormField:
    return FormField(
        name="reason",
        label="Reason",
        kind="one" if allowed else "text",
        options=tuple(Option(value=entry, label=entry) for entry in allowed),
        values=(reason,) if reason else (),
        required=required or bool(allowed),
    )


def method_field(label: str, order: Order, method_ids: Sequence[str], chosen: str) -> FormField:
    options = tuple(
        Option(value=method_id, label=order.customer.method_label(method_id))
        for method_id in dict.fromkeys([*method_ids, chosen])
    )
    return FormField(name="payment_method_id", label=label, kind="one", options=options, values=(chosen,))


def address_fields(address: Address) -> list[FormField]:
    return [
        FormField(
            name=_ADDRESS + field,
            label=LABELS[field],
            kind="text",
            values=(value,) if value else (),
            required=field in ("address1", "city", "country"),
        )
        for field, value in address
    ]


def edited_arguments(
    proposal: Proposal, arguments: Mapping[str, Any], values: Mapping[str, list[str]]
) -> dict[str, Any]:
    """The arguments for running the tool again. A field that is not in `values` stays as it was."""
    edited = dict(arguments)
    address: dict[str, str] = {}
    swaps: list[tuple[str, str]] = []
    for field in proposal.form:
        chosen = values.get(field.name, list(field.values))
        first = chosen[0] if chosen else ""
        if field.name.startswith(_ADDRESS):
            address[field.name.removeprefix(_ADDRESS)] = first
        elif field.name.startswith(_SWAP):
            swaps.append((_item_id(field.name.removeprefix(_SWAP)), first or _LEAVE_OUT))
        elif chosen == list(field.values):
            continue
        elif field.kind == "many":
            edited[field.name] = [_item_id(unit) for unit in chosen]
        elif first:
            edited[field.name] = first
        else:
            edited.pop(field.name, None)
    if address:
        edited["address"] = labelled_address(address)
    if swaps:
        edited["item_ids"] = [old for old, new in swaps if new != _LEAVE_OUT]
        edited["new_item_ids"] = [new for _, new in swaps if new != _LEAVE_OUT]
    return edited


def _units(item_ids: Iterable[str]) -> list[str]:
    """A distinct value for each unit: the item's id, then "id*2" for the second."""
    seen: Counter[str] = Counter()
    units = []
    for item_id in item_ids:
        seen[item_id] += 1
        units.append(item_id if seen[item_id] == 1 else f"{item_id}*{seen[item_id]}")
    return units


def _item_id(unit: str) -> str:
    return unit.partition("*")[0]
