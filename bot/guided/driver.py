"""The Model that the agent loop sees."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.guided.action import CANNOT, Action, Case, Interruption, Utterance, tool_call
from bot.guided.actions import ACTIONS, ORDER, OTHER, POLICY, TICKET
from bot.guided.actions.policy import is_general, or_from_documents
from bot.guided.chooser import Chooser
from bot.guided.draft import draft_reply
from bot.guided.engine import Engine
from bot.guided.request import Request
from bot.guided.routing import tasks_of, understand
from bot.guided.shares import divided
from bot.guided.thread import is_in_chinese, turns_of
from bot.guided.ticket_reply import is_only_talk, left_to_staff, propose_reply
from bot.guided.wording import paragraphs
from bot.locale import CHINESE, ENGLISH, say, speaking, worded
from bot.memory.records import Note
from bot.models.protocol import ModelUnavailable, Prompt, Reply, Usage
from bot.runtime.errors import SetupError
from tools import find_order_ids

_MOST_ORDERS = 8


class GuidedModel:
    guided = True

    def __init__(
        self,
        engine: Engine,
        progress: Callable[[str], None],
        chooser: Chooser | None = None,
        usable: Callable[[], None] = lambda: None,
    ) -> None:
        self._engine = engine
        self._progress, self._usable = progress, usable
        self._chooser = chooser or Chooser(engine, ACTIONS)

    async def learn_examples(self, *, by_meaning: bool = True) -> None:
        """From then on it answers, with buttons where it would have asked the language model."""
        self._chooser.has_model = False
        await self._chooser.learn(by_meaning=by_meaning)
        self._usable()

    async def start(self) -> None:
        if not self._engine.can_embed:
            await self.learn_examples(by_meaning=False)
        await self.learn_examples()
        try:
            await self._engine.start()
            self._progress("Warming up the language model")
            await self._chooser.warm()
        except BaseException as error:
            await self._engine.close()
            if isinstance(error, ModelUnavailable):
                raise SetupError(f"{error} Check that COUNTERSIGN_MODEL names a chat model.") from error
            raise

    async def reply(self, prompt: Prompt) -> Reply:
        usage = Usage(model=self._engine.name, provider="llama.cpp")
        if not (turns := turns_of(prompt.messages)):
            return Reply(usage=usage)
        # Not from the facts alone, which this turn's own look-ups change between its steps.
        in_hand = any(turn.steps or turn.words.order_ids for turn in turns[:-1]) or bool(prompt.facts.summary)
        in_hand = in_hand or any(find_order_ids(m.text) for m in prompt.messages if isinstance(m, Note))
        request, verdict, tools = Request(), None, {tool.name for tool in prompt.tools}
        if not prompt.drafting:
            request, verdict = await understand(turns, self._chooser, in_hand)
        if request.pieces:
            asked = request.tasks[0].said[0].words
            read = {s.arguments.get("order_id"): s.result for s in turns[-1].steps if s.tool == "get_order"}
            if "get_order" in tools and (
                unread := [i for i in asked.order_ids[:_MOST_ORDERS] if i not in read]
            ):
                return Reply(calls=[tool_call("get_order", {"order_id": i}) for i in unread], usage=usage)
            goods = {str(i): [item["name"] for item in order.get("items", ())] for i, order in read.items()}
            if len(shares := divided(asked, request.pieces, goods)) > 1:
                tasks = [task for share in shares for task in await tasks_of(share, self._chooser)]
                request = replace(request, tasks=tasks)
            else:
                request, verdict = await understand(turns, self._chooser, in_hand, divide=False)
        if verdict:
            usage = replace(usage, input_tokens=verdict.input_tokens, output_tokens=verdict.output_tokens)
        case = Case(
            action=ORDER,
            said=[Utterance(turns[-1].words)],
            earlier=turns[: -request.turns],
            steps=turns[-1].steps,
            facts=prompt.facts,
            tools=tools,
            topics=[action.topic for action in ACTIONS if action.topic and tools & set(action.tools)],
            engine=self._engine,
            among_others=bool(request.pieces),
        )
        with speaking(CHINESE if is_in_chinese(turns) else ENGLISH):
            try:
                if prompt.drafting:
                    reply = Reply(text=draft_reply(case, prompt.messages))
                elif prompt.for_ticket and is_only_talk(request):
                    reply = Reply(text=left_to_staff())
                else:
                    general = is_general(turns[-1].words) and not (in_hand or prompt.for_ticket)
                    general &= request.turns == 1 and all(t.action is not POLICY for t in request.tasks)
                    reply = await (_answer_generally if general else _carry_out)(request, case)
                    if prompt.for_ticket:
                        propose_reply(request, case, reply, prompt.messages)
            except Interruption as interruption:
                reply = interruption.reply
        return replace(reply, usage=usage)

    async def close(self) -> None:
        await self._engine.close()


async def _answer_generally(request: Request, case: Case) -> Reply:
    own_steps = [step for step in case.steps if step.tool != "search_knowledge"]
    try:
        reply = await _carry_out(request, replace(case, steps=own_steps))
    except Interruption as interruption:
        reply = interruption.reply
    return reply if reply.calls else or_from_documents(reply, case, [task.action for task in request.tasks])


async def _carry_out(request: Request, case: Case) -> Reply:
    replies = [
        await _run(replace(case, action=task.action, said=task.said, doubts=task.doubts))
        for task in request.tasks
    ]
    text = paragraphs(*(reply.text for reply in replies), _untouched(request, case))
    choices = list({choice.text: choice for reply in replies for choice in reply.choices}.values())
    offered: Sequence[Action] = request.unsure_of
    if any(step.suggests in TICKET.tools for step in case.steps):
        offered = [TICKET]
    # A task that found no order has a question of its own open.
    found_its_order = not request.tasks or any(step.status == "ok" for step in case.steps)
    if offered and found_its_order and not choices and not case.among_others:
        case.offer(*offered, before=text, order_id=_only_order(case), as_forms=len(offered) > 1)
    if not (text or any(step.status == "pending" for step in case.steps)):
        text = worded(CANNOT)
    return Reply(text=text, choices=choices, asks=next((reply.asks for reply in replies if reply.asks), None))


async def _run(case: Case) -> Reply:
    """A task's last word. Its calls interrupt the whole request."""
    try:
        # Recognised, then refused: left out of the choice, it would be taken for the most similar action.
        if not case.can(case.action):
            case.finish(worded(CANNOT))
        if case.among_others and case.action.kind in ("errand", "declined"):
            left = f"{say('I prepared nothing for this part:')}\n> {' '.join(case.request.typed.split())}"
            offered = case.doubts or [TICKET if case.action is OTHER else case.action]
            case.offer(*offered, before=left, order_id=next(iter(case.request.order_ids), None))
        return Reply(text=await case.action.run(case))
    except Interruption as interruption:
        if interruption.reply.calls:
            raise
        return interruption.reply


def _only_order(case: Case) -> str | None:
    ids = {step.arguments.get("order_id") for step in case.steps} - {None} or set(case.request.order_ids)
    return ids.pop() if len(ids) == 1 else None


def _untouched(request: Request, case: Case) -> str:
    handled = {step.arguments.get("order_id") for step in case.steps}
    if request.pieces:
        handled = {each for task in request.tasks for each in task.said[0].words.order_ids}
    rest = [order_id for order_id in case.request.order_ids if order_id not in handled]
    if rest and handled and any(task.action.kind == "write" for task in request.tasks):
        return say("I prepared nothing for {orders}.", orders=", ".join(rest))
    return ""
