"""One operation for many orders. Each order gets its own proposal, under all the rules for one."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from tools.core.context import Context
from tools.core.operation import Operation
from tools.core.proposal import Batch, LeftOut, Member, Party, Proposal
from tools.values.money import ZERO, Money, formatted
from tools.values.result import Failed, Ok, Result
from tools.values.text import _, all_of, joined, ngettext

MOST_ORDERS = 200
AT_ONCE = 8
READ_SECONDS = 60


async def propose_batch(
    operation: Operation, context: Context, arguments: Mapping[str, Any], order_ids: Sequence[str]
) -> Result[Proposal]:
    if operation.changes_address:
        return Failed(_("An address is changed one order at a time."), advice="Call once for each order.")
    if len(order_ids) > MOST_ORDERS:
        return Failed(_("One card takes at most {most} orders.", most=MOST_ORDERS))
    calls = {each: {**arguments, "order_id": each} for each in order_ids}
    results = await _run_all(operation, context, calls)
    members: dict[str, Member] = {}
    left_out = []
    for order_id, result in results.items():
        if isinstance(result, Ok):  # two spellings of one id are one order
            members[result.value.order_id] = Member(arguments=calls[order_id], proposal=result.value)
        else:
            left_out.append(LeftOut(order_id=order_id, why=result.reason))
    if not members:
        first = results[order_ids[0]]
        reason = joined([_("None of those orders can go on a card. The first:"), left_out[0].why])
        return Failed(reason, advice=first.advice if isinstance(first, Failed) else "")
    return Ok(_proposal(operation, list(members.values()), left_out, context.shop.currency))


async def _run_all(
    operation: Operation, context: Context, calls: Mapping[str, Mapping[str, Any]]
) -> dict[str, Result[Any]]:
    results: dict[str, Result[Any]] = dict.fromkeys(calls, Failed(_("The shop did not answer in time.")))
    waiting = iter(calls.items())

    async def work() -> None:
        for order_id, arguments in waiting:
            results[order_id] = await operation.run(context, arguments)

    with suppress(TimeoutError):
        async with asyncio.timeout(READ_SECONDS), asyncio.TaskGroup() as group:
            for _worker in range(AT_ONCE):
                group.create_task(work())
    return results


def _proposal(
    operation: Operation, members: Sequence[Member], left_out: Sequence[LeftOut], currency: str
) -> Proposal:
    proposals = [each.proposal for each in members]
    amounts = [each.amount for each in proposals]
    order_ids = tuple(filter(None, (each.order_id for each in proposals)))
    sums = totals(amounts)
    # An amount in another currency needs an approver by itself, so the limit meets only the shop's own.
    counted = currency if currency in sums or not sums else next(iter(sums))
    notified = {each.notifies_customer for each in proposals}
    skipped = all_of(each.order_id for each in left_out[:10])
    return Proposal(
        change=Batch(
            reference=hashlib.sha256(" ".join(sorted(order_ids)).encode()).hexdigest()[:16],
            members=tuple(members),
            left_out=tuple(left_out),
        ),
        title=ngettext(
            "{action}: {count} order", "{action}: {count} orders", len(members), action=operation.button
        ),
        order_id=None,
        customer=Party(id="", name=""),
        details=(),
        amount=Money(amount=sums.get(counted, ZERO), currency=counted),
        money=joined(
            [
                _("{total} in all.", total=total_text(amounts)) if sums else proposals[0].money,
                _("Left out: {count}, such as {ids}.", count=len(left_out), ids=skipped)
                if left_out
                else None,
            ]
        ),
        notifies_customer=notified.pop() if len(notified) == 1 else None,
        rule=_("Each order met its own rules, and is checked again just before it is changed."),
        counts_as=proposals[0].counts_as,
        basis=(),
    )


def totals(amounts: Iterable[Money]) -> dict[str, Decimal]:
    """By currency."""
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for each in amounts:
        if each.amount:
            sums[each.currency] += abs(each.amount)
    return dict(sums)


def total_text(amounts: Iterable[Money]) -> str:
    return all_of(formatted(amount, currency) for currency, amount in totals(amounts).items())
