"""The real scrubber, loop, tools and documents on the demo's shop, with no Slack and no Redis."""

from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from bot.agent.budget import Budget
from bot.agent.loop import Answered, Turn, run_turn
from bot.agent.progress import Unwatched
from bot.agent.toolbox import Toolbox
from bot.agent.turn import Question
from bot.config.agent import Limits, Voice
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.sample import add_sample_policy
from bot.memory.conversation import Conversation
from bot.memory.records import StaffMessage
from bot.ml.embedding import Embedder
from bot.privacy.detection import DetectionOptions
from bot.privacy.scanner import Scanner
from bot.privacy.scrubber import Scrubber
from bot.privacy.vault import Vault
from tools import TOOLS, Context, Rules, sample_shop
from tools.helpdesks.builtin import BuiltinHelpdesk
from tools.shops.builtin import BuiltinShop


@dataclass
class Outcome:
    text: str
    calls: list  # of CallReport
    choices: list = field(default_factory=list)  # what each button says
    cards: list = field(default_factory=list)
    forms: list = field(default_factory=list)  # the tool, subject and values of each
    proposed: list = field(default_factory=list)


class _Colleagues:
    """Take every hand-off and note, and have no notes to give back."""

    async def hand_off(self, asked, found, tried):
        return True

    async def remember(self, fact, scope, replaces):
        return scope or "channel"

    async def recall(self, query):
        return []

    def turn_to(self, customer, seen):
        pass

    async def relevant(self, question):
        return ()


class Thread:
    def __init__(self, model, scanner, context):
        self._model, self._context = model, context
        self._screen, self._conversation = Scrubber(scanner, Vault()), Conversation()

    async def says(self, text):
        scrubber, conversation = self._screen, self._conversation
        toolbox, asked = (
            Toolbox(TOOLS, self._context, scrubber),
            StaffMessage(text=await scrubber.scrub(text)),
        )
        turn = Turn(
            question=Question(
                conversation="",
                history=conversation.messages,
                asked=asked,
            ),
            model=self._model,
            toolbox=toolbox,
            notebook=self._context.notes,
            budget=Budget(Limits()),
            voice=Voice(),
            progress=Unwatched(),
            facts=conversation.facts,
        )
        ended = await run_turn(turn)
        conversation.add_turn(text, [asked, *turn.steps])
        if not isinstance(ended, Answered):
            return Outcome(ended.reason, toolbox.calls)
        choices = [scrubber.restore(choice.text) for choice in ended.choices if choice.form is None]
        forms = [scrubber.restore(f"{c.text} {c.form}") for c in ended.choices if c.form is not None]
        cards = [f"{draft.proposal.title} {draft.proposal.details}" for draft in toolbox.proposed]
        return Outcome(scrubber.restore(ended.text), toolbox.calls, choices, cards, forms, toolbox.proposed)


@asynccontextmanager
async def open_desk(model, detector, folder):
    """Yields a function that starts a thread."""
    now, shop, colleagues = datetime.now(UTC), BuiltinShop(folder), _Colleagues()
    shop.import_data(sample_shop(now.date()))
    scanner = Scanner(lambda: detector, DetectionOptions)
    await scanner.start()
    scanner.vocabulary = frozenset(await shop.vocabulary())
    knowledge = KnowledgeBase(folder, Embedder(lambda _: None))
    await add_sample_policy(knowledge)
    await knowledge.get_ready()
    context = Context(shop, Rules(), now, BuiltinHelpdesk(folder), colleagues, "", knowledge, colleagues)
    try:
        yield lambda: Thread(model, scanner, context)
    finally:
        await shop.close()
