import re
from dataclasses import replace

from bot.guided.action import Action, Case
from bot.guided.actions.forms import REMOVE
from bot.guided.names import names_any
from bot.guided.questions import ABOUT_AN_ORDER, Question
from bot.guided.subject import which_orders
from bot.guided.wording import paragraphs
from bot.guided.words import pattern
from tools.lookups.views import OrderView
from tools.values.text import _

_GIVEN_REASON = re.compile(
    r"(?:\b(?:because|since|reason(?: is)?:?)|[,;:] | [-–—] )\s*(.{4,200})", re.IGNORECASE
)
# The usual reasons, in the spelling of shops that accept only these.
_USUAL_REASONS = {
    "ordered by mistake": pattern(
        r"mistakes?|mistakenly|accident\w*|in error|wrong|dupe?|double|twice|duplicate"
    ),
    "no longer needed": pattern(r"no longer|any ?more|changed \w+ mind|(?:not|\w+n'?t) (?:need|want)\w*"),
}


async def _cancel(case: Case) -> str:
    order_ids = which_orders(case, likely=["pending"])
    looked_up = case.call_each("get_order", [{"order_id": order_id} for order_id in order_ids])
    orders = [OrderView.model_validate(step.result) for step in looked_up if step.status == "ok"]
    for order in orders:  # who says "cancel the lamp" may not expect the rest of the order to go with it
        is_a_part = order.items[1:] and names_any(case.request.own, [item.name for item in order.items])
        if is_a_part and not case.said[1:] and order.status.startswith("pending"):
            replace(case, doubts=[REMOVE]).form(order.order_id)
    reason = _reason(case)
    proposed = case.call_each("cancel_order", [{"order_id": o.order_id, "reason": reason} for o in orders])
    refusals = paragraphs(*(s.refusal for s in [*looked_up, *proposed] if s.status not in ("ok", "pending")))
    if any(step.suggests == "reason" for step in proposed):
        case.ask(Question.REASON, before=refusals)
    return refusals


def _reason(case: Case) -> str:
    answer = case.answer_to(Question.REASON)
    for reason, cue in _USUAL_REASONS.items():
        if cue.search(answer.own if answer else case.text):
            return reason
    if answer:
        return answer.own[:200]
    request = case.said[0].words.own
    verb = case.action.cue.search(request)
    given = _GIVEN_REASON.search(request, verb.end()) if verb else None
    return given[1] if given and len(given[1].split()) > 1 else "no reason given"


CANCEL = Action(
    name="cancel",
    meaning="cancel an order",
    kind="write",
    tools=("cancel_order",),
    deed=_("cancel the order"),
    covers=("refund",),
    verb=_("cancel"),
    topic=_("Cancellations"),
    asks=(*ABOUT_AN_ORDER, Question.REASON),
    cue=pattern(
        r"(?<!un-)(?:cancel)(?:l?ing)?(?! (?:\w+ ){1,2}(?:return|exchange|refund))|void|call (?:\S+ ){0,2}off"
        r"|(?:wants?|needs?|get|like) (?:\S+ ){0,4}cancell?ed|be cancell?ed"
    ),
    run=_cancel,
)
