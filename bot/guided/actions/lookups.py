from collections.abc import Callable

from bot.guided.action import Action, Case, V
from bot.guided.questions import Question
from bot.guided.subject import which_customer, which_orders
from bot.guided.wording import (
    customer_text,
    notes_text,
    order_text,
    paragraphs,
    refunds_text,
    shipment_text,
    status_line,
)
from bot.guided.words import pattern
from bot.locale import say
from tools.lookups.views import OrderView, ShipmentView
from tools.values.text import _

_MOST_ORDERS = 8
_ABOUT_A_REFUND = pattern(r"refund\w*|money back|return (?:status|arrive\w*)|(?:the|her|his|their) return")


def _each_order(case: Case, tool: str, view: type[V], worded: Callable[[V], str]) -> str:
    order_ids = which_orders(case)
    steps = case.call_each(tool, [{"order_id": order_id} for order_id in order_ids[:_MOST_ORDERS]])
    return paragraphs(
        *(
            worded(view.model_validate(step.result)) if step.status == "ok" else step.refusal
            for step in steps
        ),
        notes_text(case.facts.notes, case.facts.customer if any(s.status == "ok" for s in steps) else None),
        "Send the remaining ids in another message." if order_ids[_MOST_ORDERS:] else "",
    )


async def _show_order(case: Case) -> str:
    def worded(order: OrderView) -> str:
        if not _ABOUT_A_REFUND.search(case.text):
            return order_text(order)
        refunds = refunds_text(order) or say("The shop has no return or refund on record for it.")
        is_unpaid = any(each.amount and each.is_open for each in order.returns)
        unpaid = say("The money goes back once the goods have reached the shop.") if is_unpaid else ""
        return f"{status_line(order)}\n{refunds}\n{unpaid}".strip()

    return _each_order(case, "get_order", OrderView, worded)


async def _track(case: Case) -> str:
    return _each_order(case, "track_shipment", ShipmentView, shipment_text)


async def _show_customer(case: Case) -> str:
    customer = which_customer(case)
    return paragraphs(customer_text(customer), notes_text(case.facts.notes, customer.customer))


ORDER = Action(
    name="order",
    meaning="show an order's status, items, price or refund",
    kind="read",
    tools=("get_order",),
    deed=_("look up the order"),
    verb=_("look up"),
    topic=_("Orders and refunds"),
    asks=(Question.ORDER, Question.WHOSE),
    cue=pattern(
        r"what(?:'s| is| was)? in|how much (?:did|was)|(?<!delivery )(?<!shipping )status"
        r"|(?<!contact )(?<!account )details|total"
        r"|(?:check|show(?: me)?|look ?up|look at|pull up)(?= (?:the |this )?(?:order\b|#|[a-z]\d|it\b))"
        r"|where(?:'s| is) (?:the|her|his|their) (?:refund|money|return)"
        r"|(?:is|has) (?:the|her|his) (?:return|exchange|refund)|(?:which|what) (?:address|items"
        r"|card)(?! do we)"
    ),
    run=_show_order,
)

TRACK = Action(
    name="track",
    meaning="where a parcel is, whether it shipped, when it arrives",
    kind="read",
    tools=("track_shipment",),
    deed=_("track the parcel"),
    verb=_("track"),
    topic=_("Parcel tracking"),
    asks=(Question.ORDER, Question.WHOSE),
    cue=pattern(
        r"(?<!fast )(?<!fast-)track(?:ing)?|eta|(?:delivery|shipping) status|(?:which|what) (?:carrier"
        r"|courier)"
        r"|where(?:'?s| is| are)(?! (?:the|her|his|their) (?:refund|money|return))|where (?:it|the \w+) is"
        r"|(?:has|did) \S+ ship(?:ped)?|when (?:\S+ ){1,4}(?:arrive|ship|gets? there)"
        r"|(?:not|nothing|never|\w+n't) (?:\w+ )?(?:arrived|came)|(?:leave|left) the warehouse"
    ),
    run=_track,
)

CUSTOMER = Action(
    name="customer",
    meaning="find a customer, their contact details or the list of their orders",
    kind="read",
    tools=("get_customer", "find_customer"),
    deed=_("show the orders"),
    topic=_("Customers"),
    asks=(Question.CUSTOMER,),
    cue=pattern(
        r"(?:her|his|their|\w+\]?'s|what|which|other|any) (?:\w+ )?orders(?<!pending orders)|order history"
        r"|what (?:else )?(?:has|did) (?:\[\w+\]) (?:order|buy|bought)\w*"
        r"|what(?:'s| is) \S+ (?:e-?mail|phone)|(?<!pending )(?<!open )orders (?:of|for|under|from|by)"
        r"|who (?:is|placed|ordered|bought)|(?:find|look up|search for) (?:the |a )?(?:customer|\[\w+\])"
    ),
    run=_show_customer,
)
