"""Staff and customers at work: each case is a thread of numbered memos, and perhaps a card to decide."""

import asyncio
import random
import re
import time
from dataclasses import dataclass, field

from tests.faults.requests import REQUESTS, email_of, kind_of, orders_of, words_of
from tests.faults.world import CHANNELS, STAFF, TICKETS, memos_in
from tests.support.office import GUEST, LEAD
from tests.support.tickets import TAG

PLANS = ("talk", "approve", "approve", "approve", "approve twice", "reject", "wrong person", "leave")
MOST_CLICKS = 30
FAILURE = re.compile(r"Trace `(\w+)`")
_UNDER_WAY = ("Waiting for the shop", "Sending.", "Under way")


def buttons_of(message):
    return {each["action_id"]: each.get("value") for each in message.all_buttons}


def is_unfinished(message):
    return message.streaming or any(each["text"]["text"] == "Stop" for each in message.all_buttons)


def news_in(message):
    """For a post about a card, which step it tells of."""
    found = message.blocks and re.search(r"\w+-news-\d+$", message.blocks[0].get("block_id", ""))
    return found[0] if found else None


@dataclass
class Case:
    world: object
    number: int
    seed: int
    root: object = None
    acknowledged: list[int] = field(default_factory=list)
    in_doubt: list[int] = field(default_factory=list)  # Slack gave up, but the bot may have stored them
    clicks: int = 0
    approved: bool = False
    silent_clicks: int = 0
    ended_at: float = 0  # when its approved cards last showed an outcome

    def __post_init__(self):
        self._dice = random.Random(f"{self.seed}-{self.number}")
        self.slack = self.world.slack
        # So that even a short run has every kind of request approved.
        self.plan = "approve" if self.number < len(REQUESTS) else self._dice.choice(PLANS)
        self.kind, self.orders, self.email = (
            kind_of(self.number),
            orders_of(self.number),
            email_of(self.number),
        )
        self.request = REQUESTS[self.kind]
        self.user, self.channel = self._dice.choice(STAFF), self._dice.choice(CHANNELS)

    @property
    def from_bot(self):
        return [each for each in self.slack.messages(self.channel, self.root.ts) if each.from_bot]

    @property
    def cards(self):
        return [each for each in self.from_bot if each.visible_to is None and _is_card(each)]

    @property
    def reply_cards(self):
        return [each for each in self.cards if re.search("Reply (by email|on ticket)", each.all_text)]

    @property
    def answers(self):
        return [e for e in self.from_bot if e.visible_to is None and not _is_card(e) and not news_in(e)]

    async def play(self, patience, most_memos=7):
        last = self._dice.randint(min(3, most_memos), most_memos)
        for memo in range(1, last):
            await self.say(memo)
            await asyncio.sleep(self._dice.choice((0, 0.2, 2, 4)))
        await self._ask(last, patience)

    async def say(self, memo, more=""):
        given_up = len(self.slack.unacknowledged)
        text = f"@Countersign please read memo {memo}{more}"
        message = await self.slack.say(self.user, self.channel, text, self.root and self.root.ts)
        self.root = self.root or message
        lost = [each for each in self.slack.unacknowledged[given_up:] if _ts_of(each) == message.ts]
        # A mention arrives as two events, and either is enough.
        (self.in_doubt if len(lost) == 2 else self.acknowledged).append(memo)
        if not lost and self._dice.random() < 0.1:
            await self.slack.redeliver(message)

    async def _ask(self, memo, patience):
        def finished():
            return [each for each in self.answers if not is_unfinished(each)]

        def is_answered():
            new = [each.all_text for each in finished() if each not in earlier]
            return any(memo in memos_in(each) or FAILURE.search(each) for each in new)

        earlier = finished() if self.root else []
        await self.say(memo, "" if self.plan == "talk" else words_of(self.number))
        await _within(patience if memo in self.acknowledged else 0, is_answered)
        if self.plan not in ("talk", "leave") and await _within(3, self._has_its_cards):
            await self._decide(self.cards[-1], patience)

    def _has_its_cards(self):
        return bool(self.cards)

    async def _decide(self, card, patience):
        value = buttons_of(card).get("approval_approve")
        if self.plan == "wrong person":
            await self._click(self.user if self.request.needs_approver else GUEST, card, "approve", value)
        elif self.plan == "reject":
            told = self._told()
            if await self._click(self.user, card, "reject", value):
                if not await _within(patience, lambda: not _is_open(card) or self._told() - told):
                    self.silent_clicks += 1
                elif not _is_open(card):
                    await self._click(LEAD, card, "approve", value)
        else:
            self.approved = True
            first = LEAD if self.request.needs_approver else self.user
            clickers = (first, LEAD, first) if self.plan == "approve twice" else (first,)
            for _ in range(MOST_CLICKS):
                if not await self._approve(card, clickers, value, patience):
                    break
                await asyncio.sleep(1)

    async def _approve(self, card, clickers, value, patience):
        """Whether to click again. Staff do so only when Slack or the bot has told them that it failed."""
        told = self._told()
        if not any(await asyncio.gather(*(self._click(each, card, "approve", value) for each in clickers))):
            return True

        def has_ended():
            if _is_open(card):
                return self._told() - told
            return not any(words in each.all_text for each in self.cards for words in _UNDER_WAY)

        if not await _within(patience, has_ended):
            self.silent_clicks += 1
            return False
        self.ended_at = time.monotonic()
        return _is_open(card)

    def _told(self):
        return {each.ts for each in self.from_bot if each.visible_to or "another click" in each.text}

    async def _click(self, user, card, button, value):
        self.clicks += 1
        return await self.slack.click(user, card, f"approval_{button}", value=value) is not None


class TicketCase(Case):
    """The memos are a customer's, on a ticket. A click on the reply's card approves its change too."""

    ticket = None

    def __post_init__(self):
        super().__post_init__()
        self.channel = TICKETS

    @property
    def openings(self):
        return [each for each in self.slack.messages(TICKETS) if each.text == f"Ticket {self.ticket}"]

    @property
    def from_bot(self):
        self.root = self.root or next(iter(self.openings), None)
        return super().from_bot if self.root else []

    @property
    def customer_posts(self):
        posts = [each for each in self.from_bot if each.text.startswith("New message on ticket")]
        return [*self.openings, *posts]

    @property
    def answers(self):
        posts = self.customer_posts
        return [each for each in super().answers if each not in posts]

    async def play(self, patience, most_memos=2):
        last = self._dice.randint(1, min(2, most_memos))
        if last > 1:
            await self.say(1)
            await asyncio.sleep(self._dice.choice((0, 2, 4)))
        await self._ask(last, patience)
        if self.approved:
            await self.say(last + 1)
        await _within(
            patience, lambda: any(self.acknowledged[-1] in memos_in(e.all_text) for e in self.customer_posts)
        )

    async def say(self, memo, more=""):
        text, helpdesk = f"Please read memo {memo}{more}", self.world.helpdesk
        if self.ticket:
            helpdesk.customer_follows_up(self.ticket, text)
        else:
            self.ticket = helpdesk.customer_writes(text, email=self.email, tags=[TAG])
        self.acknowledged.append(memo)

    def _has_its_cards(self):
        return bool(self.reply_cards)  # the last to be posted


def case_for(world, number, seed):
    return (TicketCase if kind_of(number) == "ticket" else Case)(world, number, seed)


def _is_card(message):
    return "Asked by" in message.all_text


def _is_open(card):
    return "approval_approve" in buttons_of(card)


def _ts_of(payload):
    return payload.get("event", {}).get("ts")


async def _within(seconds, check):
    started = time.monotonic()
    while not check() and (waited := time.monotonic() - started) < seconds:  # noqa: ASYNC110
        await asyncio.sleep(min(2, 0.2 + waited / 20))  # ever less often, or a backlog would feed itself
    return check()
