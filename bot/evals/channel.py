"""Staff at work in one channel of the stage: they say and click, and see what comes of it."""

import asyncio
import time
from collections.abc import Awaitable, Sequence
from dataclasses import replace

from bot.approvals.record import Approval, Identity
from bot.evals.observation import Observation, SeenCard, terms_of, terms_of_batch
from bot.evals.scenario import Persona
from bot.evals.stage import PEOPLE, Stage
from bot.evals.wording import mentions
from bot.fake_slack.message import Message
from bot.slack.client import outbox
from bot.slack.views.buttons import Button, approval_id_in
from bot.slack.views.state_line import is_state
from tools import Proposal

_CARD_BUTTONS = {"approve": Button.APPROVE, "reject": Button.REJECT}
# So many posts of one answer go out without waiting for Slack's pacing.
_UNPACED_POSTS = 5


class NothingToClick(Exception):
    pass


class StaffChannel:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._slack = stage.workspace
        self._id = stage.new_channel()
        self._roots: dict[str, str] = {}
        self._callers: set[tuple[str, Persona]] = set()
        self._cards: dict[Message, str] = {}  # with the value of each one's buttons
        self._paced_until = 0.0

    async def say(self, texts: Sequence[str], by: Persona = "agent", thread: str = "main") -> Observation:
        return await self._watch(thread, self._send(texts, by, thread))

    async def click(
        self, label: str, by: Persona, thread: str = "main", card: int | None = None
    ) -> Observation:
        """`label` is approve, reject or words of a choice. Cards count from 1; the default is the latest."""
        if action_id := _CARD_BUTTONS.get(label):
            cards = self.cards(thread)
            if len(cards) < (card or 1):
                raise NothingToClick(f"the thread has {len(cards)} cards")
            message = cards[(card or 0) - 1]
            click = self._slack.click(PEOPLE[by].id, message, action_id, value=self._cards[message])
        else:
            click = self._slack.click(PEOPLE[by].id, *self._choice(label, thread))
        return replace(await self._watch(thread, click), seconds=None)

    def cards(self, thread: str = "main") -> list[Message]:
        return [message for message in self._from_bot(thread) if message in self._cards]

    async def asks_to_verify(self, card: Message) -> bool:
        """Whether the requester must vouch for the customer before an approver's click counts."""
        approval, proposal = await self._record(card)
        return proposal.changes_address and approval.identity is Identity.NOT_GIVEN

    def _choice(self, label: str, thread: str) -> tuple[Message, str]:
        for message in reversed(self._from_bot(thread)):
            for action_id, text in _choices(message).items():
                if mentions(text, label):
                    return message, action_id
        raise NothingToClick("the thread has no such button")

    async def _send(self, texts: Sequence[str], by: Persona, thread: str) -> None:
        for text in texts:
            mention = "" if (thread, by) in self._callers else "@Countersign "
            self._callers.add((thread, by))
            message = await self._slack.say(PEOPLE[by].id, self._id, mention + text, self._roots.get(thread))
            self._roots.setdefault(thread, message.ts)

    def _from_bot(self, thread: str) -> list[Message]:
        if thread not in self._roots:
            return []
        return [each for each in self._slack.messages(self._id, self._roots[thread]) if each.from_bot]

    async def _watch(self, thread: str, action: Awaitable[object]) -> Observation:
        await self._wait_out_pacing()
        before = {message: message.all_text for message in self._from_bot(thread)}
        self._stage.reports.clear()
        started = time.time()
        await action
        await self._stage.settled()

        new = [message for message in self._from_bot(thread) if message not in before]
        self._paced_until = max(self._paced_until, time.monotonic()) + len(new) * outbox.POST_INTERVAL_SECONDS
        cards = [await self._note_card(message) for message in new if Button.APPROVE in message.buttons]
        replies = [message for message in new if message not in self._cards]
        redrawn = [card for card in self.cards(thread) if card.all_text != before.get(card)]
        return Observation(
            reply="\n".join(map(_shown, replies)),
            card_text="\n".join(map(_shown, redrawn)),
            cards=tuple(cards),
            choices=tuple(text for message in replies for text in _choices(message).values()),
            reports=tuple(self._stage.reports),
            seconds=max(float(each.edited_ts or each.ts) for each in new) - started if new else None,
        )

    async def _wait_out_pacing(self) -> None:
        """Before the clock starts. People leave time between messages, and a script does not."""
        allowance = (outbox.BURST - _UNPACED_POSTS) * outbox.POST_INTERVAL_SECONDS
        await asyncio.sleep(max(0, self._paced_until - allowance - time.monotonic()))

    async def _note_card(self, message: Message) -> SeenCard:
        self._cards[message] = message.buttons[Button.APPROVE]["value"]
        approval, proposal = await self._record(message)
        members = await self._stage.bot.stores.approvals.members(approval)
        terms = (
            terms_of_batch([await self._proposal(each) for each in members])
            if members
            else terms_of(proposal)
        )
        return SeenCard(approval.tool, terms, approval.needs_approver is not None)

    async def _record(self, card: Message) -> tuple[Approval, Proposal]:
        approval = await self._stage.bot.stores.approvals.get(approval_id_in(self._cards[card]))
        assert approval is not None
        return approval, await self._proposal(approval)

    async def _proposal(self, approval: Approval) -> Proposal:
        details = await self._stage.bot.stores.approvals.details(approval)
        assert details is not None
        return details.proposal


def _choices(message: Message) -> dict[str, str]:
    buttons = message.buttons.items()
    return {name: button["text"]["text"] for name, button in buttons if name.startswith("choice_")}


def _shown(message: Message) -> str:
    """Without the text for notifications, which repeats the blocks, or code's line, which is not judged."""
    blocks = [each for each in message.blocks or () if not is_state(each)]
    return (replace(message, text="", blocks=blocks) if blocks else message).all_text
