from bot.guided.action import CANNOT, Action, Case
from bot.guided.actions.errands import TICKET
from bot.guided.wording import abilities
from bot.guided.words import pattern
from bot.locale import say, worded

_APPROVES = pattern(r"approved?|confirm(?:ed)?")


async def _greet(case: Case) -> str:
    start = say("Start with an order id or a customer's email.")
    return f"{say('Hello.')} {abilities(case.topics)}\n\n{start}"


async def _acknowledge(case: Case) -> str:
    if _APPROVES.search(case.request.own):
        return say("Only a click on a card's **Approve** button carries a change out.")
    return say("Glad to help.")


async def _leave(case: Case) -> str:
    if any(turn.left_a_card for turn in case.earlier[-3:]):
        return say("All right. To drop a card that is still waiting, click **Reject** on it.")
    return say("All right, I'll leave it as it is.")


async def _decline(case: Case) -> str:
    if OTHER.cue.search(case.text) or case.request.order_ids:
        case.offer(TICKET, before=worded(CANNOT))
    return f"{worded(CANNOT)} {abilities(case.topics)}"


OTHER = Action(
    name="other",
    meaning="anything else",
    kind="declined",
    cue=pattern(r"subscription|newsletter|membership|password|billing address|un-?cancel|reinstate"),
    run=_decline,
)

HELLO = Action(
    name="hello",
    meaning="a greeting, or asking what the bot can do",
    kind="talk",
    cue=pattern(r"^(?:hi|hello|hey|help)\W*$|what can you do"),
    run=_greet,
)

THANKS = Action(
    name="thanks",
    meaning="thanks or goodbye",
    kind="talk",
    cue=pattern(r"^(?:thanks|thank you|thx|cheers)\W*$"),
    run=_acknowledge,
)

LEAVE = Action(
    name="nothing",
    meaning="do not do something, leave it as it is",
    kind="talk",
    cue=pattern(r"never ?mind|nvm|forget (?:it|that)|leave it|scratch that"),
    run=_leave,
)
