"""Takes down what still says that a card waits, once it is decided. The card itself tells the outcome."""

from contextlib import suppress

from bot.approvals.record import Approval, Event, State
from bot.inbox.jobs import Place
from bot.locale import say, speaking
from bot.slack.client.api import SlackBusy
from bot.slack.client.outbox import Outbox
from bot.slack.views.state_line import overtaken, waits_for

_CALLS_FOR_A_CLICK = (
    Event.REMINDED,
    Event.ESCALATED,
    Event.EDITED,
    Event.CONFIRMED,
    Event.LOCKED,
    Event.DOUBTED,
    Event.NOT_REACHED,
)


def news_name(approval: Approval, number: int) -> str:
    """How the marker ends of the post that tells of that step, counted from 1."""
    return f"{approval.steps[number - 1].trace_id}-news-{number}"


async def take_down(outbox: Outbox, approval: Approval) -> None:
    """The messages are read back from Slack, so that no reply has to be stored for this."""
    if approval.state in (State.POSTING, State.PENDING, State.EXECUTING) or not approval.copies:
        return
    calls = tuple(
        news_name(approval, number)
        for number, step in enumerate(approval.steps, 1)
        if step.event in _CALLS_FOR_A_CLICK
    )
    places = [approval.place]
    places += [Place(channel=copy.channel, thread_ts=copy.ts) for copy in approval.copies[1:] if calls]
    with suppress(SlackBusy), speaking(approval.language):  # tidiness is not worth another try of the job
        for place in places:
            async for message in outbox.own_messages(place, float(approval.copies[0].ts)):
                blocks = message["blocks"]
                marker = str(blocks[0].get("block_id"))
                if waits_for(blocks, approval.id):
                    note = say("Written before a card was decided. Each card shows its outcome.")
                    if rest := overtaken(blocks, note):
                        await outbox.update(place.channel, message["ts"], rest)
                    else:
                        await outbox.delete(place.channel, message["ts"])
                elif marker.endswith(calls):
                    await outbox.delete(place.channel, message["ts"])
