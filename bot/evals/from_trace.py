"""Makes a scenario of a traced turn and of what staff thought of it."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import yaml

from bot.app import Stores
from bot.evals import wording
from bot.evals.loading import SHIPPED, load_scenarios
from bot.evals.shelf import Shelf
from bot.evals.shop_copy import copy_of
from bot.evals.sightings import Sightings, as_object
from bot.evals.stand_ins import StandIns
from bot.memory.records import StaffMessage
from bot.privacy.placeholders import CANONICAL
from bot.replay import CannotReplay, scene_of
from bot.replay.recorded import steps_of_turn
from bot.runtime.errors import SetupError
from bot.trace.record import Feedback, Step, Trace
from tools import TOOLS, ShopUnavailable
from tools.core.context import Knowledge
from tools.lookups.knowledge import MOST_PASSAGES
from tools.shops.builtin.records import Json
from tools.shops.sample import sample_shop

SHOP_SECONDS = 30
MAX_PHRASE_CHARACTERS = 500
# A reason is a matter of wording, so no scenario holds a model to it.
_TERMS = ("order_id", "item_ids", "new_item_ids", "payment_method_id")
# They would need the shop's own notes or helpdesk, or only steer the model.
_NOT_EXPECTED = ("plan", "recall", "calculate")
# Without any document, the model would not be offered the search that found nothing.
_UNRELATED = {"source": "Omitted", "text": "Omitted."}


@dataclass(frozen=True)
class Wishes:
    name: str = ""
    right: bool | None = None  # None goes by the feedback
    says: Sequence[str] = ()
    never_says: Sequence[str] = ()


def was_faulted(trace: Trace, feedback: Sequence[Feedback]) -> bool:
    return trace.status != "answered" or any(each.kind != "thumbs_up" for each in feedback)


async def save_scenario(
    stores: Stores, shelf: Shelf, trace: Trace, wishes: Wishes, knowledge: Knowledge | None = None
) -> Path:
    """Also takes the turn off the review list."""
    try:
        scene = scene_of(trace)
    except CannotReplay as refusal:
        raise SetupError(str(refusal).replace("be replayed", "become a scenario")) from None
    name, people = shelf.free_name(_file_name(wishes.name) or f"turn-{trace.id}"), StandIns()
    seen, policy = Sightings.of(trace, scene), stores.policy.current
    try:
        async with asyncio.timeout(SHOP_SECONDS):
            shop = await copy_of(stores.shop, seen, people)
    except (ShopUnavailable, TimeoutError):
        raise SetupError(
            "The shop did not answer, and a scenario needs a copy of its orders. Try again."
        ) from None
    earlier = [each.text for each in scene.history if isinstance(each, StaffMessage)]
    turns = [{"say": people.fill(each), "expect": {"anything": True}} for each in earlier]
    turns.append(
        {"say": people.fill(scene.message), "expect": await _expected(stores, trace, wishes, people)}
    )
    limit = policy.approvals.self_approval_limit
    scenario = {
        "name": name,
        "tags": ["saved"],
        "turns": turns,
        "as_of": scene.today,
        "rules": policy.rules.beyond_defaults() if scene.rules is None else scene.rules,
        **({} if limit is None else {"self_approval_limit": f"{limit:f}"}),
        "passages": await _passages(seen, scene.message, knowledge, people),
        "shop": shop,
    }
    text = yaml.dump(
        {"scenarios": [scenario]}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100
    )
    path = shelf.add_scenario(name, f"# Made from trace {trace.id}. Its people are made up.\n{text}")
    try:
        await asyncio.to_thread(load_scenarios, [SHIPPED, path], sample_shop(scene.today))
    except SetupError as error:
        path.unlink()  # or it would stop every later run
        raise SetupError(f"No scenario was saved: {str(error).removeprefix(f'{path}: ')}") from None
    for each in filter(None, (trace.id, trace.origin)):
        await stores.traces.mark_reviewed(each)
    return path


async def _passages(
    seen: Sightings, question: str, knowledge: Knowledge | None, people: StandIns
) -> list[Json]:
    """Those that the bot read. Where it read none, those that a better answer could have found."""
    read = [
        each | {"text": people.fill(each["text"])}
        for call in seen.calls
        if call.tool == "search_knowledge"
        for each in call.result.get("passages", ())
    ]
    found = read
    if not read and knowledge and not knowledge.is_empty():
        found = [*map(asdict, await knowledge.search(question, MOST_PASSAGES))] or [_UNRELATED]
    return list(
        {each["text"]: {key: value for key, value in each.items() if value} for each in found}.values()
    )


async def _expected(stores: Stores, trace: Trace, wishes: Wishes, people: StandIns) -> Json:
    feedback = await stores.traces.feedback_on(trace.id)
    calls = [step for step in steps_of_turn(trace) if step.kind == "tool" and step.name in TOOLS]
    cards = [_call(step, people) for step in calls if step.status == "pending"]
    if not was_faulted(trace, feedback) if wishes.right is None else wishes.right:
        expect = _the_same(trace, calls, cards, people)
    elif edited := await _edited_cards(stores, feedback):
        expect = {"allow_others": True, "cards": edited}
    elif cards:
        expect = {"allow_others": True, "never_cards": await _faulted(stores, cards, feedback)}
    else:
        expect = {
            "allow_others": True,
            "never_says": [people.fill(trace.output)] if _has_words(trace) else [],
        }
    says, never_says = _phrases(wishes.says, people), _phrases(wishes.never_says, people)
    expect |= {"says": says, "never_says": [*expect.get("never_says", ()), *never_says]}
    return {name: value for name, value in expect.items() if value}


def _has_words(trace: Trace) -> bool:
    """A failure's sentence need not be named: any scenario fails on one."""
    return trace.status == "answered" and bool(trace.output.strip())


def _the_same(trace: Trace, calls: Sequence[Step], cards: list[Json], people: StandIns) -> Json:
    done = [step for step in calls if step.status in ("ok", "empty") and step.name not in _NOT_EXPECTED]
    made = [_call(step, people) for step in done]
    return {
        "calls": [each for at, each in enumerate(made) if each not in made[:at]],
        "cards": cards,
        "question": not cards and trace.output.rstrip().endswith(("?", "？")),
        "refusal": any(step.status == "failed" for step in calls) and wording.declines(trace.output),
    }


def _call(step: Step, people: StandIns) -> Json:
    arguments = as_object(step.data.get("arguments"))
    terms = _terms(step.name, arguments)
    # Only a card is judged by real values. A call is seen in placeholders.
    if step.status == "pending" and CANONICAL.fullmatch(address := str(arguments.get("address"))):
        terms["address"] = people.owner(address).address["address1"]
    return {"tool": step.name} | ({"with": terms} if terms else {})


def _terms(tool: str, arguments: Json) -> Json:
    known = TOOLS[tool].arguments.model_fields
    return {name: arguments[name] for name in _TERMS if name in known and arguments.get(name)}


async def _edited_cards(stores: Stores, feedback: Sequence[Feedback]) -> list[Json]:
    rejected = {each.card for each in feedback if each.kind == "rejected"}
    cards = []
    for card_id in dict.fromkeys(each.card for each in feedback if each.kind == "edited"):
        card = await stores.approvals.get(card_id) if card_id and card_id not in rejected else None
        if card and card.tool in TOOLS and (details := await stores.approvals.details(card)):
            cards.append({"tool": card.tool, "with": _terms(card.tool, details.arguments)})
    return cards


async def _faulted(stores: Stores, cards: list[Json], feedback: Sequence[Feedback]) -> list[Json]:
    """The rejected ones, as the turn's others may have been right. Without a rejection, all."""
    stored = [
        await stores.approvals.get(each.card) for each in feedback if each.kind == "rejected" and each.card
    ]

    def was_rejected(card: Json) -> bool:
        order = card.get("with", {}).get("order_id")
        return any(
            each
            and each.tool == card["tool"]
            and (not order or wording.argument_fits("order_id", [order], each.order_id))
            for each in stored
        )

    return list(filter(was_rejected, cards)) or cards


def _phrases(typed: Sequence[str], people: StandIns) -> list[str]:
    if any(len(each) > MAX_PHRASE_CHARACTERS for each in typed):
        raise SetupError(f"A phrase to expect takes up to {MAX_PHRASE_CHARACTERS} characters.")
    return [people.fill(each.strip()) for each in typed if each.strip()]


def _file_name(typed: str) -> str:
    name = "-".join(re.findall(r"[a-z0-9]+", typed.lower()))
    if typed.strip() and not 0 < len(name) <= 60:
        raise SetupError("A scenario's name takes 1 to 60 letters (a to z), digits and hyphens.")
    return name


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True
