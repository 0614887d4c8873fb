"""The bot watching a helpdesk, and the customers who write to it."""

from bot.evals.idle import eventually
from bot.storage.keys import key
from tests.support.office import RETURNS, Thread
from tests.support.small_shop import EMAIL
from tools.model.helpdesk import TicketFilter

TAG = "countersign"
WATCHING = {
    "COUNTERSIGN_TICKET_CHANNEL": RETURNS,
    "COUNTERSIGN_TICKET_TAG": TAG,
    "COUNTERSIGN_TICKET_POLL_SECONDS": "0.1",
    "COUNTERSIGN_TICKETS_PER_MINUTE": "100000",
}


class Customers:
    """They write to the built-in helpdesk."""

    def __init__(self, desk, helpdesk):
        self._desk, self.helpdesk = desk, helpdesk

    def send(self, text, email=EMAIL, subject="Help", tags=(TAG,)):
        return self.helpdesk.receive(subject, text, "Ingrid Okafor", email, tags)

    async def write(self, text, **more):
        """The ticket's id, and its thread once the bot has finished."""
        ticket = self.send(text, **more)
        return ticket, await thread_of(self._desk, ticket)

    async def write_again(self, ticket, text, **more):
        self.helpdesk.receive_follow_up(ticket, text, **more)
        await self.all_read()

    async def all_read(self):
        redis = self._desk.redis
        cursor = key("tickets", f'builtin cursor {{"view":null,"tag":"{TAG}"}}')

        async def has_caught_up():
            place = await redis.get(cursor)
            later = await self.helpdesk.updated_tickets(TicketFilter(tag=TAG), place and place.decode())
            return not later.ticket_ids and not await redis.exists(key("tickets-waiting", "builtin"))

        await eventually(has_caught_up)
        await self._desk.settled()


def openings(desk):
    return [each for each in desk.slack.messages(RETURNS) if each.text.startswith("Ticket ")]


async def thread_of(desk, ticket, seconds=30):
    async def opening():
        return [each for each in openings(desk) if each.text == f"Ticket {ticket}"]

    (root,) = await eventually(opening, seconds)
    await desk.settled(seconds)
    return Thread(desk, root)
