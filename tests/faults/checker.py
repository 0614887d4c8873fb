"""What must hold after a fault run, judged from what Slack, the shop, the customers and Redis show."""

import re
from collections import Counter
from decimal import Decimal

from bot.memory.records import BotMessage, StaffMessage, ToolMessage
from tests.faults.traffic import FAILURE, TicketCase, is_unfinished, news_in
from tests.faults.world import memos_in

_DONE, _UNKNOWN = "*Done.*", "*Outcome unknown.*"


async def violations(world, cases, memories, report):
    """`report` is what `countersign report --json` wrote."""
    shop = world.shop.export_data()
    found = [f"a model request had {fault}" for fault in world.torn_requests]
    found += [f"the helpdesk was sent {fault}" for fault in world.helpdesk.faults]
    found += _money(shop, report)
    for case in cases:
        faults = [
            *_answers(case),
            *_changes(case, shop, world.writes),
            *_replies(case, world),
            *_thread(case),
        ]
        if case.root:
            faults += _history(case, await memories.peek(f"{case.channel}:{case.root.ts}"))
        about = f"case {case.number} ({case.kind}, {case.plan})"
        found += [f"{fault}, in {about}: {case.from_bot}" for fault in faults]
    return found


def shortfalls(cases):
    """A failure message or a missing card is allowed in any one case, but a bot can't pass on those alone."""
    answered = [memo in _answered(case) for case in cases for memo in case.acknowledged]
    if sum(answered) < 0.9 * len(answered):
        yield f"only {sum(answered)} of {len(answered)} messages got a real answer"
    offered = [bool(case.cards) for case in cases if case.plan != "talk"]
    if sum(offered) < 0.7 * len(offered):
        yield f"only {sum(offered)} of {len(offered)} requests got a card"
    done = [is_done(case) for case in cases if case.approved]
    if sum(done) < 0.8 * len(done):
        yield f"only {sum(done)} of {len(done)} approved requests are known to be done"


def is_done(case):
    return all(
        _DONE in each.all_text or re.search(r"(\d+) of \1 orders done", each.all_text) for each in case.cards
    )


def _answered(case):
    return {memo for each in replies_of(case) if isinstance(each, list) for memo in each}


def replies_of(case):
    """Each reply's memos, or the trace id of a plain failure message."""
    texts = [each.all_text for each in case.answers]
    return [failure[1] if (failure := FAILURE.search(text)) else _once(memos_in(text)) for text in texts]


def _once(memos):
    """A message holds its words twice: in blocks, and for notifications."""
    return list(dict.fromkeys(memos))


def _answers(case):
    replies = replies_of(case)
    cards = Counter(each in case.reply_cards for each in case.cards)
    failures = [each for each in replies if isinstance(each, str)]
    answered = [memo for each in replies if isinstance(each, list) for memo in each]
    if (
        len(set(answered)) < len(answered)
        or len(set(failures)) < len(failures)
        or max(cards.values(), default=0) > 1
    ):
        yield "answered twice"
    last_failure = max((at for at, each in enumerate(replies) if isinstance(each, str)), default=0)
    before_it = {memo for each in replies[:last_failure] if isinstance(each, list) for memo in each}
    if failures and before_it >= {*case.acknowledged, *case.in_doubt}:
        yield "answered twice, the second time with a failure"
    sure = [memo for memo in answered if memo in case.acknowledged]
    if sure != sorted(sure):
        yield "answered out of order"
    # A failure message stands for the memos between the answers before and after it.
    waiting, excused = list(case.acknowledged), False
    for reply in replies:
        if isinstance(reply, str):
            excused = True
        elif memos := [memo for memo in reply if memo in waiting]:
            waiting = [memo for memo in waiting if memo not in memos and not (excused and memo < memos[0])]
            excused = False
    if waiting and not excused:
        yield f"not answered: {waiting}"
    if any(map(is_unfinished, case.from_bot)):
        yield "an unfinished answer was left"


def _changes(case, shop, writes):
    orders = [shop["orders"][each] for each in case.orders]
    shown = [case.request.times(each, shop["users"][each["user_id"]]) for each in orders]
    sent = [writes[each["order_id"]] + writes[each["user_id"]] for each in orders]
    card = next((each.all_text for each in case.cards if each not in case.reply_cards), "")
    if max(*shown, *sent) > 1:
        yield "done twice"
    if not case.approved and any([*shown, *sent]):
        yield "done without approval"
    if case.approved and case.kind == "batch":  # it leaves out an order for which the shop did not answer
        if not re.search(rf"\*Finished\.\* {sum(shown)} of", card):
            yield f"the card does not say that {sum(shown)} orders were done"
    elif case.approved and card:
        if not all(shown):
            yield "approved and not done"
        if _DONE not in card:
            yield "the card does not say that it was done"
    if case.silent_clicks:
        yield "a click got no answer"
    news = [*filter(None, map(news_in, case.from_bot))]
    if len(set(news)) < len(news):
        yield "a card's news was told twice"


def _replies(case, world):
    """Nobody can ask a mail server afterwards, so a reply may stay in doubt, if staff are told so."""
    sent = sum(case.email in recipients for recipients, _mail in world.mail.received)
    if isinstance(case, TicketCase):
        sent += len(world.helpdesk.replies(case.ticket))
    card = "".join(each.all_text for each in case.reply_cards)
    called = any(news_in(each) and "is unknown" in each.all_text for each in case.from_bot)
    if sent > 1:
        yield "a reply was sent twice"
    if sent and not (case.approved and card):
        yield "a reply was sent without approval"
    if case.approved and card and not (_UNKNOWN in card and called):
        if not sent:
            yield "a reply was lost"
        if _DONE not in card and "The reply was sent" not in card:
            yield "the card does not say that the reply was sent"


def _thread(case):
    if not isinstance(case, TicketCase):
        return
    if len(case.openings) != 1:
        yield "a ticket got a second thread" if case.openings else "a ticket got no thread"
    shown = [memo for each in case.customer_posts for memo in _once(memos_in(each.all_text))]
    if shown != case.acknowledged:
        yield f"the thread shows the customer's memos {shown}, and not {case.acknowledged}"
    notes = case.world.helpdesk.notes(case.ticket)
    if len(set(notes)) < len(notes):
        yield "a note was added to the ticket twice"


def money_moved(shop):
    """From the shop's own records, in the report's terms. An order's first row is its purchase."""
    moved = dict.fromkeys(("refunded", "charged", "credited", "given"), Decimal(0))
    for order in shop["orders"].values():
        for row in order["payment_history"][1:]:
            moved["refunded" if row["transaction_type"] == "refund" else "charged"] += _amount(row["amount"])
        moved["given"] += sum(_amount(item["price"]) for item in order["items"] if item.get("paid") == 0)
    for user in shop["users"].values():
        moved["credited"] += sum(_amount(code["amount"]) for code in user.get("one_use_codes", ()))
    return moved


def _amount(number):
    return Decimal(str(number))


def _money(shop, report):
    for kind, amount in money_moved(shop).items():
        if Decimal(report[kind]) != amount:
            yield f"the shop has {kind} {amount}, and the report says {report[kind]}"


def _history(case, memory):
    messages = memory.conversation.messages
    kept = [memo for each in messages if isinstance(each, StaffMessage) for memo in memos_in(each.text)]
    sure = [memo for memo in kept if memo in case.acknowledged]
    calls = [call.id for each in messages if isinstance(each, BotMessage) for call in each.calls]
    results = [each.call_id for each in messages if isinstance(each, ToolMessage)]
    if sure != sorted(set(sure)) or not _answered(case) <= set(kept) or calls != results:
        yield f"history torn: {kept}"
