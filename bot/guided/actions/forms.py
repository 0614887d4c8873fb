"""Changes that are known by their examples alone, and that staff finish in a form."""

from bot.guided.action import UNNAMED, Action, Case
from bot.guided.actions.finding import search_named
from bot.guided.questions import ABOUT_AN_ORDER, Question
from bot.guided.subject import listed_orders, which_customer, which_order
from bot.guided.words import pattern
from tools import OPERATIONS
from tools.values.figures import Figure
from tools.values.pasted import words_for_figures
from tools.values.text import _

SHIPPING = pattern(r"shipping|postage|delivery (?:fee|charge|cost)s?")


def _figures(case: Case) -> dict[str, object]:
    """Only staff's own words give a figure."""
    typed = "" if case.request.pasted or case.among_others else words_for_figures(case.request.typed)
    given = {figure.value: figure.given_in(typed, "USD") for figure in Figure}
    return {name: found.pop() for name, found in given.items() if len(found) == 1}


async def _open_form(case: Case) -> str:
    (tool,) = case.action.tools
    filled = _figures(case) | {"reason": case.request.typed[:200]}
    filled |= {"shipping": True} if SHIPPING.search(case.text) and case.action is GOODWILL else {}
    if OPERATIONS[tool].about == "customer":
        case.form(which_customer(case).customer, **filled)
    if not (listed := listed_orders(case, search_named(case))):
        case.form(which_order(case).order_id, **filled)
    return case.propose(tool, order_id=listed, **filled)  # a form takes only one order


def _action(name: str, meaning: str, tool: str, deed: str, verb: str, *covers: str) -> Action:
    return Action(
        name=name,
        meaning=meaning,
        kind="write",
        tools=(tool,),
        deed=deed,
        verb=verb,
        topic=OPERATIONS[tool].button,
        asks=ABOUT_AN_ORDER if verb else (Question.CUSTOMER,),
        covers=covers,
        cue=UNNAMED,
        run=_open_form,
    )


GOODWILL, REMOVE, *_OTHERS = FORMS = (
    _action("goodwill", "refund an amount or the shipping", "refund_amount", _("refund an amount"),
            _("refund an amount of"), "refund", "payment"),
    _action("remove", "take an item off an unshipped order", "remove_order_items", _("remove items"),
            _("remove items from"), "cancel", "refund"),
    _action("add", "add an item to an order", "add_order_items", _("add items"),
            _("add items to"), "replace"),
    _action("hold", "stop an order from shipping for now", "hold_order", _("hold the order"), _("hold")),
    _action("release", "lift an order's hold", "release_order", _("release the order"), _("release")),
    _action("keep", "call off a return or exchange", "cancel_return", _("call off the return"),
            _("call off the return of"), "cancel", "return", "exchange"),
    _action("coupon", "give a discount code", "create_discount_code", _("give a discount code"), ""),
    _action("contact", "change a customer's name, email or phone", "change_customer_details",
            _("change the contact details"), "", "address", "profile", "exchange"),
)  # fmt: skip
