"""Passing work on to people: the warehouse, the helpdesk or the team."""

import textwrap

from bot.guided.action import Action, Case
from bot.guided.names import thing_words
from bot.guided.questions import ABOUT_AN_ORDER, Question
from bot.guided.subject import order_in_hand, which_orders
from bot.guided.thread import latest_steps
from bot.guided.wording import paragraphs
from bot.guided.words import pattern
from bot.locale import say
from tools.actions.tickets import TicketView
from tools.values.text import _

_LONGEST_SUBJECT = 120
_LONGEST_TEXT = 1500


def _matter(case: Case) -> str:
    """What it is about: the request, or the message before if the request is only "open a ticket"."""
    if answer := case.answer_to(Question.SUBJECT):
        return answer.typed
    if thing_words(case.action.cue.sub(" ", case.request.own)) or case.request.pasted:
        return f"{case.request.typed}\n{case.request.pasted}".strip()
    earlier = [turn.words.typed for turn in case.earlier[-1:]]
    return "\n".join([*earlier, case.request.typed]).strip() if earlier or case.request.order_ids else ""


def _refusals(case: Case) -> str:
    """What was tried in the turn that led here."""
    tried = [step.reason for step in latest_steps(case.earlier[-1:]) if step.status == "failed"]
    return " ".join(tried)[:_LONGEST_TEXT]


def _ticket_text(ticket: TicketView) -> str:
    if ticket.opened_earlier:
        text = say("Ticket **{ticket}** already covers this", ticket=ticket.ticket_id)
    else:
        text = say("Ticket **{ticket}** is open", ticket=ticket.ticket_id)
    text += f" ({ticket.order_id})." if ticket.order_id else "."
    if ticket.handling_time:
        text += " " + say("The warehouse answers {time}.", time=ticket.handling_time)
    return text


async def _urge(case: Case) -> str:
    order_ids = which_orders(case, likely=["pending", "shipped"])
    note = case.request.typed[:_LONGEST_TEXT]
    steps = case.call_each("urge_shipment", [{"order_id": each, "note": note} for each in order_ids])
    return paragraphs(
        *(_ticket_text(TicketView.model_validate(s.result)) if s.status == "ok" else s.refusal for s in steps)
    )


async def _open_ticket(case: Case) -> str:
    if not (matter := _matter(case)):
        case.ask(Question.SUBJECT)
    subject = textwrap.shorten(matter, _LONGEST_SUBJECT, placeholder="…")  # never inside a placeholder
    details = paragraphs(matter[:_LONGEST_TEXT], _refusals(case))
    return _ticket_text(
        case.read(TicketView, "create_ticket", subject=subject, details=details, order_id=order_in_hand(case))
    )


async def _hand_off(case: Case) -> str:
    asked = (_matter(case) or case.request.typed or case.action.deed)[:_LONGEST_TEXT]
    found = f"It is about order {order_id}." if (order_id := order_in_hand(case)) else ""
    step = case.call("hand_off", asked=asked, found=found, tried=_refusals(case))
    if step.status != "ok":
        case.offer(TICKET, before=step.refusal, order_id=order_id)
    return say("Handed off. Someone from the team will take it from here.")


URGE = Action(
    name="chase",
    meaning="ask the warehouse or carrier to hurry an order",
    kind="errand",
    tools=("urge_shipment",),
    deed=_("chase the shipment"),
    verb=_("chase"),
    asks=ABOUT_AN_ORDER,
    covers=("track",),
    cue=pattern(
        r"(?:urge|chase|expedite|rush|hurry|nudge|prioriti[sz]e|fast[- ]track)(?! (?:\w+ )?(?:refund|return))"
        r"|speed (?:\S+ ){0,2}up|(?:push|poke|ping|prod|kick|pressure) (?:the )?(?:warehouse|carrier"
        r"|shipping|courier)"
    ),
    run=_urge,
)

TICKET = Action(
    name="ticket",
    meaning="open a helpdesk ticket",
    kind="errand",
    tools=("create_ticket",),
    deed=_("open a ticket"),
    topic=_("Tickets"),
    asks=(Question.SUBJECT,),
    covers=("track",),
    cue=pattern(
        r"(?:open|create|raise|log|file|make|submit|start|need|put in|new) (?:\w+ ){0,2}(?:ticket|complaint)"
        r"|^ticket(?! (?:status|t-))"
    ),
    run=_open_ticket,
)

HAND_OFF = Action(
    name="human",
    meaning="pass the case to a manager or another person",
    kind="errand",
    tools=("hand_off",),
    deed=_("hand this off to a person"),
    topic=_("Hand-offs"),
    covers=("track",),
    cue=pattern(
        r"escalate|hand(?:\S*| \S+) ?(?:off|over)|take over"
        r"|(?:get|needs?|wants?|pass|transfer|bump|send|give|forward|loop in|speak|talk"
        r"|demands?) (?:\S+ ){0,4}(?:human|manager|supervisor|(?:team )?lead|(?:a|real) person)"
    ),
    run=_hand_off,
)
