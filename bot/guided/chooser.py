"""Names the action that a message wants. The examples settle a clear case, and the model the rest."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bot.guided.action import Action
from bot.guided.engine import ChatMessage, Engine
from bot.guided.likeness import Likeness, generic
from bot.guided.words import Words
from bot.ml.embedding import Vectors
from bot.models.protocol import ModelUnavailable
from tools.values.text import _

_CLEAR_LEAD = 0.2
_FAMILIAR = 0.3  # below this score, a message is like no example, and a lead means little
_SHORTLIST = 3
_REMEMBERED_VERDICTS = 256


@dataclass(frozen=True)
class Verdict:
    action: Action
    shortlist: Sequence[Action]  # by likeness, best first; of one when the model was not asked
    is_familiar: bool = True
    is_a_guess: bool = False  # the examples were unclear, and the model was not asked
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def is_clear(self) -> bool:
        return len(self.shortlist) == 1

    @property
    def is_agreed(self) -> bool:
        return self.action is self.shortlist[0] and not self.is_a_guess


class Chooser:
    def __init__(self, engine: Engine, actions: Sequence[Action]) -> None:
        self._engine = engine
        self._actions = actions
        self.has_model = True
        self._likeness: Likeness | None = None
        self._verdicts: dict[str, Verdict] = {}  # every step of a turn asks again
        menu = "\n".join(f"{action.name}: {action.meaning}" for action in actions)
        # The same for every message, so that the model reads it once.
        self._opening: ChatMessage = {
            "role": "system",
            "content": f"Label each message from a shop's staff with the action it asks for.\n{menu}",
        }

    async def rank(self, words: Words) -> list[tuple[Action, float, str]]:
        likeness = self._likeness or await self.learn(by_meaning=True)
        return likeness.rank(words, (await self._meanings([generic(words.own)], likeness.by_meaning))[0])

    async def choose(self, words: Words) -> Verdict:
        if known := self._verdicts.get(text := generic(words.own)):
            return known
        ranked = await self.rank(words)
        close = {
            a: example for a, score, example in ranked[:_SHORTLIST] if score > ranked[0][1] - _CLEAR_LEAD
        }
        verdict = Verdict(ranked[0][0], list(close), is_a_guess=len(close) > 1)
        if self._likeness and not self._likeness.by_meaning:
            verdict = replace(verdict, is_a_guess=True)
        if verdict.is_a_guess and self.has_model:
            verdict = await self._ask(text, close)
        verdict = replace(verdict, is_familiar=ranked[0][1] >= _FAMILIAR)
        self._verdicts[text] = replace(verdict, input_tokens=0, output_tokens=0)
        if len(self._verdicts) > _REMEMBERED_VERDICTS:
            del self._verdicts[next(iter(self._verdicts))]
        return verdict

    async def warm(self) -> None:
        await self._ask("hello", {action: action.examples[0] for action in self._actions[:1]})
        self.has_model, self._verdicts = True, {}

    async def learn(self, *, by_meaning: bool) -> Likeness:
        """Until the embedding model is there, spelling and cues alone tell the examples apart."""
        meanings = await self._meanings([text for a in self._actions for text in a.examples], by_meaning)
        self._likeness, self._verdicts = await asyncio.to_thread(Likeness, self._actions, meanings), {}
        return self._likeness

    async def _meanings(self, texts: Sequence[str], wanted: bool) -> Vectors:
        return await self._engine.embed(texts) if wanted else np.zeros((len(texts), 0), np.float32)

    async def _ask(self, text: str, nearest_examples: dict[Action, str]) -> Verdict:
        chat = [self._opening]
        for action, example in reversed(nearest_examples.items()):
            chat += [{"role": "user", "content": example}, {"role": "assistant", "content": action.name}]
        options = {action.name: action for action in nearest_examples}
        name, read, written = await self._engine.choose(
            [*chat, {"role": "user", "content": text}], list(options)
        )
        if name not in options:
            raise ModelUnavailable(_("The local model gave an answer that I could not use."))
        return Verdict(options[name], list(nearest_examples), input_tokens=read, output_tokens=written)
