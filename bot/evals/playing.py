"""Plays one scenario."""

from datetime import UTC, datetime

from bot.evals.channel import NothingToClick, StaffChannel
from bot.evals.flaky_shop import READS, FlakyShop
from bot.evals.judging import judge, judge_shop
from bot.evals.own_shop import policy_of, shop_of
from bot.evals.results import Attempt, Check, Exchange
from bot.evals.scenario import Scenario, ShopState, Turn
from bot.evals.stage import Stage

_DOWN: dict[ShopState, frozenset[str]] = {
    "down": READS | {"apply", "find_receipt"},
    "failing_writes": frozenset({"apply"}),
}


async def play(stage: Stage, scenario: Scenario) -> Attempt:
    today = datetime.now(UTC).date()
    await stage.reset(
        shop_of(scenario, stage.scene.shop, today), policy_of(scenario, today), scenario.passages
    )
    channel, shop = StaffChannel(stage), stage.shop
    untouched = shop.real.export_data()
    exchanges = []
    for turn in scenario.turns:
        if turn.shop_is:
            _set_state(shop, turn.shop_is)
        for order_id, fields in turn.change_orders.items():
            shop.alter(order_id, **fields)
            untouched["orders"][order_id] = shop.order(order_id)
        if turn.say or turn.click:
            exchanges.append(await _act(channel, turn))
    checks = judge_shop(scenario.final_shop, untouched, shop.real.export_data())
    exchanges.append(Exchange(action="in the end", checks=tuple(checks)))
    return Attempt(scenario=scenario.name, tags=scenario.tags, exchanges=tuple(exchanges))


def _set_state(shop: FlakyShop, state: ShopState) -> None:
    shop.down = set(_DOWN.get(state, ()))
    shop.cut_after_write = state == "losing_receipts"


async def _act(channel: StaffChannel, turn: Turn) -> Exchange:
    if turn.click is None:
        action = f"{turn.by} says: {' / '.join(turn.say)}"
        seen = await channel.say(turn.say, turn.by, turn.thread)
    else:
        action = f"{turn.by} clicks {turn.click}"
        try:
            seen = await channel.click(turn.click, turn.by, turn.thread, turn.card)
        except NothingToClick as nothing:
            missing = Check(aspect="reply", passed=False, expected="a button to click", happened=str(nothing))
            return Exchange(action=action, checks=(missing,))
    return Exchange.of(action, seen, judge(turn.expectations, seen))
