"""Sets a turn up as it was, and runs today's loop on it."""

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any

from pydantic import ValidationError

from bot.agent.budget import Budget
from bot.agent.loop import run_turn
from bot.agent.toolbox import own_call
from bot.agent.tracing import Scene, prompt_version
from bot.agent.turn import Question, Turn
from bot.config.policy import PolicyFile
from bot.conversation.report import traced_turn
from bot.conversation.spending import Spending
from bot.conversation.turn_runner import look_up_only
from bot.inbox.jobs import MAX_MESSAGE_CHARACTERS
from bot.memory.linked_ticket import GET_TICKET
from bot.memory.records import Message, StaffMessage
from bot.memory.store import MemoryStore
from bot.models.protocol import Model, Prompt, Reply
from bot.privacy.detection import DetectionOptions, Span
from bot.privacy.scanner import Scanner, ScrubberUnavailable
from bot.privacy.scrubber import Scrubber
from bot.privacy.vault import Vault
from bot.replay.comparison import Difference, differences
from bot.replay.editing import edited
from bot.replay.recorded import RecordedModel, RecordedNotes, steps_of_turn, with_stand_ins
from bot.replay.toolbox import Nowhere, ReplayToolbox, may_run_in_a_replay
from bot.trace import recording, subjects
from bot.trace.record import Step, Trace
from bot.trace.store import TraceStore
from bot.trace.tries import summed_up
from tools import Context, read_only
from tools.core.context import Knowledge
from tools.model.shop import ShopReader


class CannotReplay(Exception):
    """The text says why, to whoever asked."""


@dataclass(frozen=True)
class Changes:
    text: str | None = None  # as typed, like the texts of `history`
    history: Sequence[Message] | None = None
    instructions: str | None = None  # in the place of the whole system prompt
    fresh: bool = False  # read the shop as it is now, even where the trace holds a result


@dataclass(frozen=True)
class Live:
    """What it takes to go beyond the trace."""

    model: Model
    scanner: Scanner
    shop: ShopReader
    knowledge: Knowledge | None = None


@dataclass(frozen=True)
class Replayed:
    trace: Trace
    differences: list[Difference]
    drawn_on: frozenset[str]

    async def keep(self, traces: TraceStore) -> None:
        await traces.save(self.trace, self.drawn_on)


@dataclass(frozen=True)
class Replayer:
    memories: MemoryStore
    policy: PolicyFile
    spending: Spending

    async def from_recording(self, trace: Trace) -> Replayed:
        """The model's replies and the tools' results as recorded, through today's loop and checks."""
        scene = scene_of(trace)
        scanner = Scanner(_AlreadyScrubbed, DetectionOptions)
        await scanner.start()
        scrubber = Scrubber(scanner, with_stand_ins(Vault(), trace))
        model = RecordedModel(trace, guided=scene.guided)
        return await self._run(trace, self._turn(trace, scene, scrubber, model, None, _results(trace)), scene)

    async def on_model(self, trace: Trace, live: Live, changes: Changes) -> Replayed:
        """A call that the trace holds gets its recorded result. Any other reads the shop as it is now."""
        scene, model = scene_of(trace), live.model
        _check(changes, model)
        if changes.instructions is not None:
            model = _Instructed(model, changes.instructions)
        vault = with_stand_ins(await self._vault_of(trace), trace)
        scrubber = Scrubber(live.scanner, vault)
        results = [each for each in _results(trace) if _is_reused(each, changes)]
        try:
            scene = await edited(scene, changes.text, changes.history, scrubber)
            turn = self._turn(trace, scene, scrubber, model, live, results)
            turn.budget.spent_today = await self.spending.today(trace.channel)
            replayed = await self._run(trace, turn, scene)
        except ScrubberUnavailable:
            raise CannotReplay("The scrubber is still starting up. Try again in a moment.") from None
        await self.spending.add(trace.channel, turn.budget.cost)
        if changes.instructions is not None:
            replayed.trace.prompt_version = prompt_version(changes.instructions)
        customers = (
            subjects.customer(each.value) for each in vault.entries.values() if each.kind == "CUSTOMER"
        )
        return replace(replayed, drawn_on=replayed.drawn_on.union(customers))

    async def _vault_of(self, trace: Trace) -> Vault:
        """The conversation's, unless its numbers may have been given out anew since."""
        saved = any(step.name == "write conversation" for step in trace.steps)
        if saved and time.time() - trace.at < self.policy.current.retention.conversation_seconds:
            return (await self.memories.peek(trace.conversation)).vault
        return Vault()

    def _turn(
        self,
        trace: Trace,
        scene: Scene,
        scrubber: Scrubber,
        model: Model,
        live: Live | None,
        results: list[Step],
    ) -> Turn:
        policy = self.policy.current
        return _ReplayedTurn(
            question=Question(
                conversation=trace.conversation,
                history=scene.history,
                asked=StaffMessage(text=scene.message),
                parts=scene.parts,
                drafting=scene.drafting,
                today=scene.today,
            ),
            model=model,
            toolbox=ReplayToolbox(scene, results, self._context(trace, live), scrubber),
            notebook=RecordedNotes.of(trace, scene.facts.customer),
            budget=Budget(policy.limits),
            voice=policy.agent,
            read_only=scene.read_only,
            facts=scene.facts,
            tickets=_tickets_read_ahead(trace),
        )

    async def _run(self, trace: Trace, turn: Turn, scene: Scene) -> Replayed:
        again = Trace(
            id=secrets.token_hex(6), kind="replay", at=time.time(), channel=trace.channel, origin=trace.id
        )
        with recording.recording(again) as active:
            await traced_turn(
                turn, look_up_only(turn) if scene.look_up else run_turn(turn), look_up=scene.look_up
            )
        again.seconds = round(time.time() - again.at, 6)
        summed_up(again)
        return Replayed(
            again, differences(trace, again), frozenset({*active.subjects, subjects.trace(trace.id)})
        )

    def _context(self, trace: Trace, live: Live | None) -> Context:
        nowhere: Any = Nowhere()
        return Context(
            shop=read_only(live.shop) if live else nowhere,
            rules=self.policy.current.rules,
            now=datetime.fromtimestamp(trace.at, UTC),
            helpdesk=nowhere,
            team=nowhere,
            request_id=trace.id,
            knowledge=live.knowledge if live else None,
        )


def scene_of(trace: Trace) -> Scene:
    if trace.scene is None:
        why = "it was too large to be kept whole" if trace.cut else "the loop did not run for it"
        about = f" The turn behind it is {trace.origin}." if trace.origin else ""
        raise CannotReplay(f"Trace {trace.id} can't be replayed: {why}.{about}")
    try:
        return Scene.model_validate(trace.scene)
    except ValidationError:
        raise CannotReplay(
            f"Trace {trace.id} was recorded by another version, and can't be replayed."
        ) from None


def _check(changes: Changes, model: Model) -> None:
    if changes.instructions is not None and model.guided:
        raise CannotReplay("The local model is guided by code and takes no prompt: name a chat model.")
    if changes.text is not None and not changes.text.strip():
        raise CannotReplay("The message is empty.")
    said = [each.text for each in changes.history or () if each.role != "tool"]
    if any(len(text) > MAX_MESSAGE_CHARACTERS for text in (changes.text or "", *said)):
        raise CannotReplay(f"A message can have at most {MAX_MESSAGE_CHARACTERS:,} characters.")


def _results(trace: Trace) -> list[Step]:
    return [step for step in steps_of_turn(trace) if step.kind == "tool" and "result" in step.data]


def _tickets_read_ahead(trace: Trace) -> list[Step]:
    ahead = takewhile(lambda step: step.kind != "model", steps_of_turn(trace))
    return [step for step in ahead if step.name == GET_TICKET and "arguments" in step.data]


def _is_reused(step: Step, changes: Changes) -> bool:
    if changes.fresh and may_run_in_a_replay(step.name):
        return False
    # Other failures came of how the request was put, which may be just what has changed.
    return step.status != "failed" or step.data.get("outage", False) or "(rule " in step.data["result"]


@dataclass
class _ReplayedTurn(Turn):
    tickets: Sequence[Step] = ()

    async def read_linked_tickets(self) -> None:
        """Only the helpdesk knows its links, and a replay has none."""
        calls = [own_call(GET_TICKET, json.loads(each.data["arguments"])) for each in self.tickets]
        self._add(await self.toolbox.run(calls, self._sources))


class _AlreadyScrubbed:
    def find(
        self, texts: Sequence[str], options: DetectionOptions, vocabulary: frozenset[str]
    ) -> list[list[Span]]:
        return [[] for _ in texts]


@dataclass(frozen=True)
class _Instructed:
    model: Model
    instructions: str
    guided = False

    async def start(self) -> None: ...

    async def close(self) -> None: ...

    async def reply(self, prompt: Prompt) -> Reply:
        return await self.model.reply(replace(prompt, instructions=self.instructions))
