"""Another variant of an item: an exchange once it has arrived, a change of the order's items before."""

import re

from bot.guided.action import Action, Case
from bot.guided.goods import asks_for_an_exception, merged, with_offer_of_exception
from bot.guided.items import narrowed
from bot.guided.methods import ABOUT_MONEY, METHOD
from bot.guided.names import names_any
from bot.guided.questions import ABOUT_AN_ORDER
from bot.guided.subject import which_order
from bot.guided.variants import wishes
from bot.guided.wording import variant_label
from bot.guided.words import pattern
from bot.locale import say
from tools.lookups.products import ProductView
from tools.values.text import _

_TOOLS = ("exchange_items", "change_order_items")
_CORRECTS = pattern(r"instead|make (?:it|that)|meant|rather")
_TARGET_BEGINS = re.compile(r"\b(?:for|to|with|into)\b|->|→", re.IGNORECASE)


async def _exchange(case: Case) -> str:
    """A card for one unit whose new variant is named. The form takes the rest."""
    order = which_order(case, likely=["pending", "delivered"])
    tool, items = _TOOLS[order.status.startswith("pending")], merged(order.items)
    if not order.status.startswith(("pending", "delivered", "partly", "return", "exchange")):
        # The rules will refuse, and say why: no use asking for the details first.
        same = [items[0].item_id]
        return case.propose(_TOOLS[1], order_id=order.order_id, item_ids=same, new_item_ids=same)
    text, exception = case.request.own, asks_for_an_exception(case.request) and tool == _TOOLS[0]
    for turn in case.earlier[-1:] if exception and case.request.clicked else ():
        text = turn.words.own if any(order.order_id in s.arguments.values() for s in turn.steps) else text
    named = [item for item in items if names_any(text, [item.name])] or items
    item, *others = narrowed(named, _TARGET_BEGINS.split(text)[0])
    if others or item.quantity > 1 or len({each.name for each in named}) > 1 or ABOUT_MONEY.search(text):
        case.form(order.order_id)
    variants = case.read(ProductView, "get_product", product_id=item.product_id).variants
    wanted = wishes(text, variants, item.options)
    kept = {option: {value} for option, value in item.options.items()} | wanted
    fits = [v for v in variants if all(v.options.get(option) in kept[option] for option in kept)]
    if not wanted or len(fits) != 1:
        case.form(order.order_id)
    if not fits[0].available:
        case.form(order.order_id, say("{name} is out of stock.", name=variant_label(item.name, fits[0])))
    swap = {"item_ids": [item.item_id], "new_item_ids": [fits[0].item_id], "exception": exception or None}
    return with_offer_of_exception(case, order, case.propose(tool, order_id=order.order_id, **swap))


_NOT_GOODS = rf"(?!(?:\S+ ){{0,5}}(?:address|payment|card|\[ADDRESS|e-?mail|phone n|quantity|{METHOD}))"

EXCHANGE = Action(
    name="exchange",
    meaning="swap an item for another size, colour or model",
    kind="write",
    tools=_TOOLS,
    deed=_("exchange the items"),
    verb=_("exchange items in"),
    fate=_("be swapped"),
    topic=_("Exchanges"),
    asks=ABOUT_AN_ORDER,
    covers=("return", "replace", "refund", "product", "payment"),
    cue=pattern(
        r"(?:start|open|do|set up|wants?|needs?) an exchange"
        r"|(?<!the )(?<!her )(?<!his )(?<!an )exchange(?! (?:policy|status|window|rules?))"
        rf"|(?:swap|trade|upgrade|downgrade)(?= {_NOT_GOODS}|\W*$)"
        rf"|(?:change|switch|modify)(?= {_NOT_GOODS}(?:\S+ ){{0,7}}(?:to|for|into|->) )"
        r"|(?:send|ship) (?:\S+ ){1,4}instead|(?:wants?|needs?|get|like) (?:\S+ ){0,4}(?:exchanged|swapped)"
        r"|replace(?= (?:\S+ ){0,5}(?:with|by) (?!(?:an? |the )?(?:new|same|another)))"
        r"|(?:send|ship|get|wants?|needs?) (?:\S+ )?(?:another (?:size|colou?r|model)|a size (?:up|down)"
        r"|(?:a|the) (?:different|bigger|larger|smaller)(?! (?:\w+ )?(?:address|card|payment)))"
        rf"|(?:wants?|needs?|prefers?) (?!to |(?:\w+ )?(?:refund|money)){_NOT_GOODS}(?:\S+ ){{1,6}}instead"
        r"|change (?:\w+ )?(?:size|colou?r|items?|variant)"
    ),
    amends=lambda words, _: bool(_CORRECTS.search(words.own)) and not words.is_question,
    run=_exchange,
)
