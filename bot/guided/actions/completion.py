from bot.guided.action import Action, Case
from bot.guided.names import names_any
from bot.guided.questions import ABOUT_AN_ORDER, Question
from bot.guided.subject import which_order
from bot.guided.wording import bullets, return_line
from bot.guided.words import pattern
from tools.values.text import _


async def _complete(case: Case) -> str:
    order = which_order(case, likely=["return requested", "exchange requested"])
    waiting = [each for each in order.returns if each.is_open]
    reference = None
    if len(waiting) > 1:
        meant = [each for each in waiting if each.reference.lower() in case.text.lower()]
        if len(meant := meant or [each for each in waiting if names_any(case.text, each.items)]) != 1:
            references = [each.reference for each in waiting]
            case.ask(Question.REFERENCE, after=bullets(map(return_line, waiting)), answers=references)
        reference = meant[0].reference
    return case.propose("complete_return", order_id=order.order_id, reference=reference)


COMPLETE = Action(
    name="complete",
    meaning="returned goods have reached us, so finish the return",
    kind="write",
    tools=("complete_return",),
    deed=_("complete the return"),
    verb=_("complete the return of"),
    asks=(*ABOUT_AN_ORDER, Question.REFERENCE),
    states=("return requested", "exchange requested"),
    covers=("return", "refund", "exchange", "replace", "payment", "track"),
    cue=pattern(
        r"(?:complete|finish|finali[sz]e|close(?: out)?|settle|wrap up|release) (?:\S+ ){0,3}"
        r"(?:return|exchange|refund|rma|(?:ret|exc)-\S+)|(?:complete|finish|finali[sz]e) it|pay out"
        r"|release the (?:new|replacement)|we (?:have|got) the (?:items?|goods)"
        r"|mark (?:\S+ ){0,5}(?:received|completed?|done)|^complete(?= #?[a-z]*\d)"
        r"|return(?:ed \w+)? (?:(?:for|on|from) \S+ )?(?:is |has |was |just )?(?:received|arrived|came in"
        r"|back)"
        r"|(?:(?:we|warehouse) (?:\w+ )?|^)(?:got|received|have|has) (?:\S+ ){1,5}back"
        r"|(?:warehouse|we) (?:\w+ )?received|(?:is|are|came|arrived) back"
    ),
    run=_complete,
)
