"""Which of an order's open returns and exchanges is meant."""

from collections.abc import Sequence

from tools.core.forms import choice
from tools.core.proposal import FormField, Option
from tools.core.rows import case_line
from tools.model.orders import Case, Order
from tools.values.result import Refusal
from tools.values.text import _, joined


def open_cases(order: Order, kinds: Sequence[str] = ()) -> list[Case]:
    """Of these kinds, or of any. Raises `Refusal` if there is none."""
    cases = [case for case in order.cases if not kinds or case.kind in kinds]
    if still_open := [case for case in cases if case.is_open]:
        return still_open
    done = _("{reference} is already completed.", reference=cases[-1].reference) if cases else ""
    raise Refusal(joined([_("Order {order} has no open return or exchange.", order=order.id), done]))


def case_meant(order: Order, reference: str | None, kinds: Sequence[str] = ()) -> Case:
    cases, typed = open_cases(order, kinds), (reference or "").strip().lstrip("#").casefold()
    meant = [case for case in cases if not typed or case.reference.lstrip("#").casefold() == typed]
    if len(meant) != 1:
        raise Refusal(
            _(
                "I need to know which return is meant. Open on order {order}: {cases}.",
                order=order.id,
                cases="; ".join(case_line(order, case) for case in cases),
            ),
            "Call again with its reference. If it is unclear which, ask.",
        )
    return meant[0]


def case_field(label: str, order: Order, kinds: Sequence[str] = ()) -> FormField:
    cases = open_cases(order, kinds)
    return choice("reference", label, [Option(value=c.reference, label=case_line(order, c)) for c in cases])
