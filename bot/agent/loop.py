"""One turn: from a staff message to an answer, cards, or a plain failure."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from bot.agent import tracing
from bot.agent.turn import Turn
from bot.models.protocol import Choice, ModelUnavailable
from bot.privacy.scrubbed import Scrubbed, fill, fixed
from tools.values.text import _, joined

_NUDGE = fixed("Your last reply was not sent: the order may have changed. Look it up, then answer.")


@dataclass(frozen=True)
class Answered:
    text: Scrubbed  # empty when the cards say it all
    choices: Sequence[Choice] = ()


@dataclass(frozen=True)
class Stopped:
    reason: str  # a sentence for staff


async def run_turn(turn: Turn) -> Answered | Stopped:
    """A stop says what was done before it."""
    done = turn.toolbox.done
    try:
        outcome = await _in_time(turn)
    finally:
        turn.progress.leaves(done)
    return Stopped(joined([outcome.reason, *done])) if done and isinstance(outcome, Stopped) else outcome


async def _in_time(turn: Turn) -> Answered | Stopped:
    seconds = turn.budget.limits.turn_seconds
    try:
        async with asyncio.timeout(seconds):
            await turn.read_linked_tickets()
            if not turn.model.guided:
                await turn.look_ahead()
            return await _loop(turn)
    except ModelUnavailable as error:
        return Stopped(str(error))
    except TimeoutError:
        return Stopped(
            _("I could not finish this within the time limit of {seconds} seconds.", seconds=f"{seconds:g}")
        )


async def _loop(turn: Turn) -> Answered | Stopped:
    correction, nudged = None, False
    while not (reason := turn.toolbox.outage or turn.budget.exhausted):
        reply = await turn.ask_model(correction)
        correction = None
        if reply.calls:
            if turn.only_repeats(reply.calls):
                return _cards_or(turn, _("The model kept making the same request, so I stopped it."))
            await turn.run_calls(reply)
            continue

        answer = await turn.as_message(reply)
        if not nudged and turn.skipped_the_tools(answer.text):
            correction, nudged = tracing.checked(_NUDGE), True
        elif (problem := tracing.checked(await turn.objection_to(answer.text))) is None:
            turn.steps += [answer] if answer.text else []
            if not turn.question.drafting:
                turn.progress.text(turn.scrubber.restore(answer.text))
            return Answered(answer.text, reply.choices)
        else:
            turn.preview.take_back()
            turn.held_back += 1
            if turn.held_back > 1 or turn.model.guided:
                return _cards_or(
                    turn, _("The model gave no answer that I could check against the shop's records.")
                )
            correction = fill("Your last reply was not sent: {}. Answer again.", problem)
    return Stopped(reason)


def _cards_or(turn: Turn, reason: str) -> Answered | Stopped:
    return Answered(fixed("")) if turn.toolbox.proposed and not turn.toolbox.done else Stopped(reason)
