"""What staff say for later: in this conversation, or kept as a note beyond it."""

import re

from bot.guided.action import Action, Case
from bot.guided.actions.address import ADDRESS, DEFAULT_ADDRESS
from bot.guided.names import thing_words
from bot.guided.questions import Question
from bot.guided.subject import names_a_customer, which_customer
from bot.guided.wording import bullets
from bot.guided.words import pattern
from bot.locale import say
from tools.actions.notes import NotedView, RecallView
from tools.values.text import _

_LEAD_IN = re.compile(
    r"\A.{0,20}?(?:\b(?:remember|rem\w+ber|keep in mind|don'?t forget|(?:make|add|leave) a note|note down"
    r"|note"
    r"|jot down|save this)\b(?: that\b| this\b)?|记住|记一下|备注一?下?)[\s:,：，-]*",
    re.IGNORECASE,
)
_ABOUT_A_PERSON = pattern(r"she|he|her|his|him|(?:this|the|that) customer|^customer")
_FOR_EVERYONE = pattern(r"(?:this|the) (?:channel|team)|everyone|all customers|we|our|warehouse")


def _is_about_a_customer(case: Case) -> bool:
    """If so they are looked up, which makes them the one whose notes are read and written."""
    if names_a_customer(case) or (_ABOUT_A_PERSON.search(case.request.own) and not case.facts.customer):
        which_customer(case)
        return True
    return bool(_ABOUT_A_PERSON.search(case.request.own))


async def _remember(case: Case) -> str:
    answer = case.answer_to(Question.FACT)
    if not thing_words(fact := answer.typed if answer else _LEAD_IN.sub("", case.request.typed)):
        if not case.earlier:
            case.ask(Question.FACT)
        fact = case.earlier[-1].words.typed  # "remember that"
    about = "customer" if _is_about_a_customer(case) else "channel" if _FOR_EVERYONE.search(fact) else None
    noted = case.read(NotedView, "remember", fact=fact[:500], about=about)
    return (
        say("Noted for this customer.")
        if noted.remembered_for == "customer"
        else say("Noted for this channel.")
    )


async def _recall(case: Case) -> str:
    _is_about_a_customer(case)
    notes = case.read(RecallView, "recall", query="").notes
    return bullets(f"{note.on}: {' '.join(note.text.split())}" for note in notes)


async def _acknowledge(case: Case) -> str:
    words = case.request
    if words.pasted:
        return say("That is pasted text, so I take no orders from it. Tell me what you want done.")
    if names_a_customer(case):  # so that it holds for them, and not for the customer before
        which_customer(case)
    noted = say("Noted. That holds for the rest of this conversation.")
    if words.placeholders("ADDRESS") and words.order_ids:
        case.offer(ADDRESS, DEFAULT_ADDRESS, before=noted, order_id=words.order_ids[0])
    return noted


REMEMBER = Action(
    name="remember",
    meaning="keep a note for later",
    kind="errand",
    tools=("remember",),
    deed=_("keep a note"),
    topic=_("Notes for later"),
    asks=(Question.CUSTOMER, Question.FACT),
    covers=("track",),
    cue=pattern(
        r"(?<!do you )(?<!\bi )remember|^(?:please )?note(?! on \S+\W*$)|(?:make|add|leave|save|put) a note"
        r"|(?:note|jot|write) (?:that|down)|keep in mind|don't forget|for (?:next time|the future"
        r"|future ref\w*)|from now on|going forward"
    ),
    run=_remember,
)

RECALL = Action(
    name="recall",
    meaning="show saved notes and past cases",
    kind="read",
    tools=("recall",),
    deed=_("show the notes"),
    asks=(Question.CUSTOMER,),
    cue=pattern(
        r"notes|recall|do you remember|what (?:do|did) (?:we|you|i) (?:know|note)"
        r"|(?:past|previous|earlier) cases"
    ),
    run=_recall,
)

NOTED = Action(
    name="noted",
    meaning="states a fact or a standing rule, and asks for nothing",
    kind="talk",
    cue=pattern(
        r"^(?:\w+ )?(?:never(?! mind| arrived| came| got| received)|always)|don't ever|fyi|btw|prefers"
    ),
    run=_acknowledge,
)
