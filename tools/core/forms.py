"""The inputs that operations' forms share, and the way from entered values to a tool's arguments.

An input serves both the blank form that starts an operation and the form that edits its card.
"""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tools.core.context import Context
from tools.core.proposal import FormField, Option, Proposal
from tools.core.rows import priced
from tools.model.orders import Customer, Item, Order
from tools.rules.ledger import pick_items, unit_id
from tools.values.address import LABELS, labelled_address, parse_address
from tools.values.postal import Address
from tools.values.reasons import reason_text
from tools.values.result import Refusal
from tools.values.text import _

MOST_OPTIONS = 100  # what Slack shows in one menu
LEAVE_OUT = "-"
SWAP, _ADDRESS = "swap.", "address."


@dataclass(frozen=True)
class Form:
    """What an input is drawn from."""

    context: Context
    subject: Order | Customer | None
    items: Sequence[Item] = ()  # in a blank form, the units that the operation could take
    change: Any = None  # the card's, when that is edited. Its tool checks the choice when it runs again

    @property
    def order(self) -> Order:
        assert isinstance(self.subject, Order)
        return self.subject


Input = Callable[[Form], Awaitable[list[FormField]]]


def text_input(name: str, label: str, *, required: bool = True) -> Input:
    """For an argument that the change keeps under the same name."""

    async def fields(form: Form) -> list[FormField]:
        value = getattr(form.change, name) if form.change else None
        values = () if value in (None, "") else (str(value),)
        return [FormField(name=name, label=label, kind="text", values=values, required=required)]

    return fields


def switch_input(name: str, label: str, *, no: str, yes: str) -> Input:
    """For an argument that is true or false, and by default false."""

    async def fields(form: Form) -> list[FormField]:
        return [
            flag_field(name, label, {False: no, True: yes}, bool(form.change and getattr(form.change, name)))
        ]

    return fields


async def items_input(form: Form) -> list[FormField]:
    order = form.order
    if form.change:
        chosen = numbered(unit_id(order, item) for item in pick_items(order, form.change.units))
        units = dict(zip(numbered(unit_id(order, item) for item in order.items), order.items, strict=True))
        shown = {
            *chosen,
            *[unit for unit in units if unit not in chosen][: max(MOST_OPTIONS - len(chosen), 0)],
        }
        options = [
            Option(
                value=unit, label=item.label if unit_id(order, item) == item.item_id else priced(item, order)
            )
            for unit, item in units.items()
            if unit in shown
        ]
    else:
        alike, seen, options = Counter(unit_id(order, item) for item in form.items), Counter[str](), []
        for item in form.items:
            seen[unit := unit_id(order, item)] += 1
            which = f" ({seen[unit]}/{alike[unit]})" if alike[unit] > 1 else ""
            options.append(Option(value=f"{unit}*{seen[unit]}", label=priced(item, order) + which))
        chosen = [options[0].value] if len(options) == 1 else []
    return [
        FormField(
            name="item_ids", label=_("Items"), kind="many", options=tuple(options), values=tuple(chosen)
        )
    ]


@dataclass(frozen=True)
class ReasonInput:
    rule: str  # the table with the shop's own reasons
    usual: Sequence[str]  # offered where that lists none
    required: bool = True

    async def __call__(self, form: Form) -> list[FormField]:
        own: Sequence[str] = getattr(form.context.rules, self.rule).reasons
        options = [Option(value=each, label=reason_text(each)) for each in own or self.usual]
        listed = choice("reason", _("Reason"), options)
        if not form.change:
            remark = FormField(name="remark", label=_("Details"), kind="text", required=False)
            return [listed] if own else [listed, remark]
        if own:
            return [listed.model_copy(update={"values": (form.change.reason,)})]
        return await text_input("reason", _("Reason"), required=self.required)(form)


reason_input = ReasonInput  # named as the other inputs are


async def address_input(form: Form) -> list[FormField]:
    holder: Any = form.change or form.subject
    address = holder.address or Address(address1="", city="", country="")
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


def choice(name: str, label: str, options: Sequence[Option]) -> FormField:
    only = (options[0].value,) if len(options) == 1 else ()
    return FormField(name=name, label=label, kind="one", options=tuple(options[:MOST_OPTIONS]), values=only)


def flag_field(name: str, label: str, meanings: Mapping[bool, str], chosen: bool | None) -> FormField:
    """For an argument that is true or false."""
    options = tuple(Option(value=str(each).lower(), label=meaning) for each, meaning in meanings.items())
    values = () if chosen is None else (str(chosen).lower(),)
    return FormField(name=name, label=label, kind="one", options=options, values=values)


def method_field(label: str, order: Order, method_ids: Sequence[str], chosen: str) -> FormField:
    options = tuple(
        Option(value=method_id, label=order.customer.method_label(method_id))
        for method_id in dict.fromkeys([*method_ids, chosen])
    )
    return FormField(name="payment_method_id", label=label, kind="one", options=options, values=(chosen,))


def prefilled(fields: Sequence[FormField], arguments: Mapping[str, Any]) -> list[FormField]:
    """A blank form with those of the arguments that fit its fields."""
    given = {name: [str(v).lower() if v is True else str(v)] for name, v in arguments.items()}
    given["item_ids"] = [u if "*" in u else f"{u}*1" for u in numbered(arguments.get("item_ids", ()))]
    with suppress(Refusal):
        address = parse_address(arguments["address"]) if "address" in arguments else ()
        given |= {_ADDRESS + part: [value or ""] for part, value in address}

    def filled(field: FormField) -> FormField:
        options = {option.value for option in field.options}
        values = [each for each in given.get(field.name, ()) if field.kind == "text" or each in options]
        return field.model_copy(update={"values": tuple(filter(None, values))}) if values else field

    return [filled(field) for field in fields]


def entered_arguments(entered: Mapping[str, list[str]]) -> dict[str, Any]:
    """From a blank form. What is not an argument, such as a remark, is for the caller to leave out."""
    one = {name: values[0].strip() for name, values in entered.items() if values}
    arguments: dict[str, Any] = dict(one)
    if any(name.startswith(_ADDRESS) for name in entered):
        arguments["address"] = labelled_address({part: one.get(_ADDRESS + part, "") for part in LABELS})
    if reason := ": ".join(one[name] for name in ("reason", "remark") if one.get(name)):
        arguments["reason"] = reason
    if "item_ids" in entered:
        arguments["item_ids"] = [_item_id(unit) for unit in entered["item_ids"]]
    if swaps := [(name.split(".", 2)[2], new) for name, new in one.items() if name.startswith(SWAP)]:
        arguments["item_ids"], arguments["new_item_ids"] = map(list, zip(*swaps, strict=True))
    return arguments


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
        elif field.name.startswith(SWAP):
            swaps.append((_item_id(field.name.removeprefix(SWAP)), first or LEAVE_OUT))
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
        edited.pop("line2", None)  # the form holds it now
    if swaps:
        edited["item_ids"] = [old for old, new in swaps if new != LEAVE_OUT]
        edited["new_item_ids"] = [new for _, new in swaps if new != LEAVE_OUT]
    return edited


def numbered(item_ids: Iterable[str]) -> list[str]:
    """A distinct value for each unit: the item's id, then "id*2" for the second."""
    seen: Counter[str] = Counter()
    units = []
    for item_id in item_ids:
        seen[item_id] += 1
        units.append(item_id if seen[item_id] == 1 else f"{item_id}*{seen[item_id]}")
    return units


def _item_id(unit: str) -> str:
    return unit.partition("*")[0]
