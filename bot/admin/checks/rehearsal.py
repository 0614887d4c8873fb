"""What a real turn has: the instructions, the tools that the model is shown, and an order of the shop's."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import cast

from bot.agent.offer import offer_of
from bot.agent.plan import PLAN
from bot.agent.prompt import instructions
from bot.app.helpdesk import open_helpdesk
from bot.app.mcp import open_servers
from bot.config.policy import Policy, PolicyFile
from bot.config.settings import Settings
from bot.knowledge import KnowledgeBase
from bot.ml.embedding import Embedder
from bot.models.protocol import ToolSpec
from bot.runtime.errors import SetupError
from bot.toolbox.shop_guard import ShopGuard
from bot.toolbox.tool_runner import ToolRunner
from tools import TOOLS, Ok, Order, OrderQuery, OrderSearch, ShopReader, ShopUnavailable, StorageError, Tool
from tools.shops import connectors


@dataclass(frozen=True)
class Rehearsal:
    instructions: str
    tools: Sequence[ToolSpec]
    order: Order | None = None
    trouble: str | None = None  # why the look-up of that order failed


def without_a_shop(settings: Settings, policy: Policy) -> Rehearsal:
    return Rehearsal(*_shown(settings, policy, list(TOOLS.values())))


async def rehearse(settings: Settings, policy: Policy) -> Rehearsal:
    try:
        async with AsyncExitStack() as stack:
            enter, file = stack.enter_async_context, PolicyFile(settings.policy_file)
            shop = await enter(
                connectors.open_shop(settings.shop, settings.data_dir, read_only=settings.read_only)
            )
            helpdesk, servers = (
                await enter(open_helpdesk(settings)),
                await enter(open_servers(settings, file)),
            )
            knowledge = KnowledgeBase(settings.data_dir, Embedder(lambda _: None))
            stack.push_async_callback(knowledge.close)
            guard = ShopGuard(shop, lambda: policy.limits.read_seconds)
            runner = ToolRunner(guard, helpdesk, knowledge, file, "", lambda: servers.tools)
            tools, trouble = runner.worth_offering(""), None
            if order := await an_order(shop):
                result = await runner.run("get_order", {"order_id": order.id})
                trouble = None if isinstance(result, Ok) else result.reason
    except* (SetupError, ShopUnavailable, StorageError):  # each has a check of its own, which reports it
        tools, order, trouble = list(TOOLS.values()), None, None
    return Rehearsal(*_shown(settings, policy, tools), order, trouble)


async def an_order(shop: ShopReader) -> Order | None:
    if not shop.abilities.finds_orders:
        return None
    return next(iter((await cast(OrderSearch, shop).search_orders(OrderQuery(), 1)).orders), None)


def _shown(settings: Settings, policy: Policy, tools: Sequence[Tool]) -> tuple[str, Sequence[ToolSpec]]:
    told = instructions(policy.agent, read_only=settings.read_only)
    return told, offer_of(tools, policy.rules, [PLAN], told).listed
