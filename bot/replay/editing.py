"""A turn's starting point with another message or history. What was typed is scrubbed like any message."""

from collections.abc import Sequence
from datetime import UTC, datetime, time

from bot.agent.tracing import Scene
from bot.conversation.phrases import bare_order_id
from bot.memory.conversation import Conversation
from bot.memory.facts import learn_constraints, learn_from_tools
from bot.memory.records import Facts, Message, StaffMessage
from bot.privacy.scrubber import Scrubber


async def edited(
    scene: Scene, text: str | None, history: Sequence[Message] | None, scrubber: Scrubber
) -> Scene:
    if history is not None and tuple(history) != scene.history:
        known = {each.text for each in scene.history}
        messages = [
            each
            if each.text in known
            else each.model_copy(update={"text": await scrubber.scrub_edited(each.text)})
            for each in history
        ]
        scene = scene.model_copy(update={"history": tuple(messages), "facts": _relearned(scene, messages)})
    if text is not None and _tidy(text) != _tidy(scene.message):
        message = await scrubber.scrub_edited(_tidy(text))
        conversation = Conversation(facts=scene.facts)
        conversation.turn_to(message)
        look_up = bare_order_id(message) is not None and (scene.look_up or not scene.history)
        changes = {"message": message, "parts": (), "look_up": look_up, "facts": conversation.facts}
        scene = scene.model_copy(update=changes)
    return scene


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def _relearned(scene: Scene, history: Sequence[Message]) -> Facts:
    """What came of the old history goes with it. What is older than the window stays."""
    said = "\n".join(each.text for each in scene.history)
    older = tuple(each for each in scene.facts.constraints if each.text not in said)
    facts = scene.facts.model_copy(update={"constraints": older, "order_id": None, "customer": None})
    facts = learn_from_tools(facts, history)
    at = datetime.combine(scene.today, time(), UTC).timestamp()
    for message in history:
        if isinstance(message, StaffMessage):
            facts = learn_constraints(facts, message.text, "edited", at)
    return facts
