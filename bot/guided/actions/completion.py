from bot.guided.action import Action, Case
from bot.guided.questions import ABOUT_AN_ORDER
from bot.guided.subject import which_order
from bot.guided.words import pattern
from tools.values.text import _


async def _complete(case: Case) -> str:
    order = which_order(case, likely=["return requested", "exchange requested"])
    if len([each for each in order.returns if each.is_open]) > 1:
        case.form(order.order_id)
    return case.propose("complete_return", order_id=order.order_id)


COMPLETE = Action(
    name="complete",
    meaning="returned goods have reached us, so finish the return",
    kind="write",
    tools=("complete_return",),
    deed=_("complete the return"),
    verb=_("complete the return of"),
    asks=ABOUT_AN_ORDER,
    covers=("return", "refund", "exchange", "replace", "payment", "track"),
    cue=pattern(
        r"(?:complete|finish|finali[sz]e|close(?: out)?|settle|wrap up|release) (?:\S+ ){0,3}"
        r"(?:return|exchange|refund|rma|(?:ret|exc)-\S+)|(?:complete|finish|finali[sz]e) it|pay out"
        r"|mark (?:\S+ ){0,5}(?:received|completed?|done)|^complete(?= #?[a-z]*\d)"
        r"|return(?:ed \w+)? (?:(?:for|on|from) \S+ )?(?:is |has |was |just )?(?:received|arrived|came in"
        r"|back)|(?:warehouse|we) (?:\w+ )?received|(?:is|are|came|arrived) back"
    ),
    run=_complete,
)
