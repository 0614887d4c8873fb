"""The shipped scenarios, and the calls that a faultless model would make in them."""

from datetime import UTC, datetime

from bot.evals.loading import load_scenarios
from tools import TOOLS
from tools.shops.sample import sample_shop

SAMPLE = sample_shop(datetime.now(UTC).date())
SCENARIOS = load_scenarios([], SAMPLE)


def has_clicks(scenario):
    return any(turn.click for turn in scenario.turns)


def arguments_for(card):
    """Those that the card names, and any that will do for the rest."""
    given = {
        name: list(value) if name.endswith("_ids") else value[0] for name, value in card.arguments.items()
    }
    others = {"reason": "no longer needed", "address": "1 Elm Street, Salem, OR 97301", "text": "Hello."}
    others["customer"] = next(iter(SAMPLE["users"]))
    if f"#{given.get('order_id')}" in SAMPLE["orders"]:
        others["item_ids"] = [SAMPLE["orders"][f"#{given['order_id']}"]["items"][0]["item_id"]]
    needed = {name: others[name] for name in TOOLS[card.tool[0]].parameters["required"] if name in others}
    # These need one of their optional arguments.
    match card.tool[0]:
        case "change_order_address" | "change_customer_address":
            needed["address"] = others["address"]
        case "refund_amount" if not given.keys() & {"amount", "percent"}:
            needed["shipping"] = True
        case "change_customer_details":
            needed["phone"] = "503-555-0188"
    return needed | given
