"""Plays one τ²-bench task: as a chat with a simulated customer or as call notes, and scores the shop."""

import aiohttp

from bot.config.settings import Settings
from bot.evals.channel import StaffChannel
from bot.evals.observation import Observation
from bot.evals.results import Attempt, Check, Exchange
from bot.evals.scenario import Persona
from bot.evals.stage import Stage
from bot.evals.tau2.customer import END, Customer
from bot.evals.tau2.gold import differences, gold_shop
from bot.evals.tau2.tasks import Task
from bot.slack.views.buttons import Button

MAX_MESSAGES = 30
MAX_MESSAGE_CHARACTERS = 8000
_HAND_OVER = (
    "Here are my notes of a call with a customer, whom they address as 'you'. The customer has hung up and "
    "has confirmed everything. Please prepare each cancellation, return, exchange or change that they "
    "want in the end, and answer their questions.\n"
)


async def play_task(user_model: Settings, stage: Stage, task: Task) -> Attempt:
    await stage.reset()
    async with aiohttp.ClientSession() as session:
        exchanges, ended = await _converse(StaffChannel(stage), Customer(user_model, session, task.brief))
    return await _scored(stage, task, exchanges, ended)


async def play_notes(stage: Stage, task: Task) -> Attempt:
    """An agent hands the whole call over in one message, and every card is approved."""
    await stage.reset()
    channel, notes = StaffChannel(stage), _HAND_OVER + task.brief
    exchanges = [Exchange.of(f"agent says: {notes}", await channel.say([notes]))]
    for number, card in enumerate(channel.cards(), 1):
        clickers: list[Persona] = ["agent", "lead"] if await channel.asks_to_verify(card) else ["lead"]
        for who in clickers:
            if Button.APPROVE in card.buttons:
                outcome = await channel.click("approve", who, card=number)
                exchanges.append(Exchange.of(f"{who} clicks approve", outcome))
    return await _scored(stage, task, exchanges, ended=True)


async def _scored(stage: Stage, task: Task, exchanges: list[Exchange], ended: bool) -> Attempt:
    gold = await gold_shop(stage.scene.shop, task.gold_calls, stage.data_dir / "gold")
    checks = [
        Check(aspect="shop", passed=False, expected=f"{field} {wanted}", happened=f"{field} {found}")
        for field, wanted, found in differences(gold, stage.shop.real.export_data())
    ]
    if not ended:
        limit = f"an end within {MAX_MESSAGES} messages"
        checks.append(Check(aspect="reply", passed=False, expected=limit, happened="the customer went on"))
    exchanges.append(Exchange(action="in the end", checks=tuple(checks)))
    return Attempt(scenario=f"task-{task.id}", tags=(), exchanges=tuple(exchanges))


async def _converse(channel: StaffChannel, customer: Customer) -> tuple[list[Exchange], bool]:
    """Also says whether the customer ended it."""
    exchanges: list[Exchange] = []
    shown = "Hello, how can I help?"
    for _ in range(MAX_MESSAGES):
        text = await customer.answers(shown)
        if END in text:
            return exchanges, True
        seen = await channel.say([text[:MAX_MESSAGE_CHARACTERS]])
        exchanges.append(Exchange.of(f"customer says: {text}", seen))
        shown = _with_choices(seen)
        for number, card in enumerate(channel.cards(), 1):
            if Button.APPROVE in card.buttons:
                button = (
                    "approve" if await customer.approves(f"{shown}\n\n{card.all_text}".strip()) else "reject"
                )
                if button == "approve" and await channel.asks_to_verify(card):
                    await channel.click(button, "agent", card=number)
                # An approver clicks for the customer, so that the limit on amounts is never what decides.
                outcome = await channel.click(button, "lead", card=number)
                exchanges.append(Exchange.of(f"customer clicks {button}", outcome))
                shown = outcome.text
        shown = shown or "(no answer)"
    return exchanges, False


def _with_choices(seen: Observation) -> str:
    return "\n".join([seen.reply, *(f"Option: {choice}" for choice in seen.choices)])
