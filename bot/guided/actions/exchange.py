"""Another variant of an item: an exchange once it has arrived, a change of the order's items before."""

import re
from collections.abc import Sequence

from bot.guided.action import Action, Case
from bot.guided.goods import asks_for_an_exception, merged, with_offer_of_exception
from bot.guided.items import narrowed, units_named
from bot.guided.methods import ABOUT_MONEY, METHOD, named_methods
from bot.guided.names import best_named, names_any
from bot.guided.questions import ABOUT_AN_ORDER
from bot.guided.subject import which_order
from bot.guided.thread import Turn
from bot.guided.variants import fitting, names_a_price, wishes
from bot.guided.wording import variant_label
from bot.guided.words import Words, pattern
from bot.locale import say
from tools.lookups.products import ProductView, VariantView
from tools.lookups.views import CustomerView, ItemView, OrderView
from tools.values.text import _

_TOOLS = ("exchange_items", "change_order_items")
_PARTS = re.compile(r"[,;\n]|\.(?!\d)|\b(?:and|but|plus)\b", re.IGNORECASE)
_TARGET_BEGINS = re.compile(r"\b(?:for|to|with|into)\b|->|→", re.IGNORECASE)
_STAYS = pattern(r"keep\w*|leave|(?:is|are) (?:fine|ok|good)|not the")
_THE_SAME = pattern(r"(?:the same|identical)(?: one| item| model)?(?=\W*$)|like for like")
_THE_OTHER = pattern(r"the other")
_CORRECTS = pattern(r"actually|instead|make (?:it|that)|sorry|meant|rather")


async def _exchange(case: Case) -> str:
    order = which_order(case, likely=["pending", "delivered"])
    is_unshipped = order.status.startswith("pending")
    tool = _TOOLS[is_unshipped]
    items = merged(order.items)
    if not order.status.startswith(("pending", "delivered", "partly", "return", "exchange")):
        # The rules will refuse, and say why: no use asking for the details first.
        same = [items[0].item_id]
        return case.propose(_TOOLS[1], order_id=order.order_id, item_ids=same, new_item_ids=same)
    described = _described(case, order, items)
    ids = dict.fromkeys(item.product_id for item, _ in described)
    steps = dict(zip(ids, case.call_each("get_product", [{"product_id": each} for each in ids]), strict=True))
    old_ids, new_ids = [], []
    for item, text in described:
        if (step := steps[item.product_id]).status != "ok":
            return step.refusal
        new = _variant(case, order, item, ProductView.model_validate(step.result), text)
        units = min(units_named(text, item) or 1, item.quantity)
        old_ids += [item.item_id] * units
        new_ids += [new.item_id] * units
    refusal = case.propose(
        tool,
        order_id=order.order_id,
        item_ids=old_ids,
        new_item_ids=new_ids,
        payment_method_id=_payer(case, order),
        exception=(not is_unshipped and asks_for_an_exception(*(said.words for said in case.said))) or None,
    )
    return with_offer_of_exception(case, order, refusal)


def _described(case: Case, order: OrderView, items: Sequence[ItemView]) -> list[tuple[ItemView, str]]:
    """Each item to swap, with the words that are about it."""
    request = ABOUT_MONEY.sub(" ", case.request.own)
    if (before := _request_before(case, order)) and not names_any(request, [i.name for i in items]):
        request = f"{_TARGET_BEGINS.split(before)[0]} for {request}" if _CORRECTS.search(request) else before
    texts: dict[str, str] = {}
    name, opening = "", ""
    for part in _PARTS.split(request):
        if named := best_named(part, [item.name for item in items]):
            name = "" if _STAYS.search(part) else named[0]
        if name:
            texts[name] = f"{texts.get(name, opening)}, {part}"
        elif not texts and not named:
            opening += f", {part}"
    described = []
    for name, text in texts.items() or [("", request)]:
        fits = narrowed([item for item in items if name in ("", item.name)], _TARGET_BEGINS.split(text)[0])
        if len(fits) != 1:
            case.form(order.order_id)
        described.append((fits[0], text))
    return described


def _request_before(case: Case, order: OrderView) -> str | None:
    """The words of the swap that was just prepared or refused, which this message may correct."""
    for turn in case.earlier[-1:]:
        if any(s.tool in _TOOLS and s.arguments.get("order_id") == order.order_id for s in turn.steps):
            return turn.words.own
    return None


def _variant(case: Case, order: OrderView, item: ItemView, product: ProductView, text: str) -> VariantView:
    others = [variant for variant in product.variants if variant.item_id != (item.variant_id or item.item_id)]
    if _THE_SAME.search(text) and (same := [v for v in product.variants if v not in others]):
        return same[0]
    if by_id := [variant for variant in others if variant.item_id in text]:
        return by_id[0]
    fits = fitting(text, others, wanted := wishes(text, product.variants, item.options))
    best = [
        v for v in fits if all(o in wanted or item.options.get(o) == x for o, x in v.options.items())
    ] or fits
    in_stock = [variant for variant in best if variant.available]
    if len(in_stock) != 1 or not (wanted or names_a_price(text) or _THE_OTHER.search(text)):
        problem = "" if best else say("{name} does not come in that variant.", name=item.name)
        if best and not in_stock:
            problem = say("{name} is out of stock.", name=variant_label(item.name, best[0]))
        case.form(order.order_id, problem, item_ids=[item.item_id])
    return in_stock[0]


def _payer(case: Case, order: OrderView) -> str | None:
    if not (named := re.search(METHOD, case.request.own, re.IGNORECASE)):
        return None
    customer = case.read(CustomerView, "get_customer", customer=order.customer)
    fits = named_methods(case.request.own[named.start() :], customer.payment_methods)
    return fits[0].payment_method_id if len(fits) == 1 else None


def _amends(words: Words, turn: Turn) -> bool:
    if turn.steps[-1].status == "failed":
        return asks_for_an_exception(words)
    products = [ProductView.model_validate(s.result) for s in turn.steps if s.tool == "get_product"]
    names_a_variant = any(wishes(words.own, product.variants, {}) for product in products)
    return bool(names_a_variant and _CORRECTS.search(words.own) and not words.is_question)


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
    states=("pending", "delivered", "partly"),
    covers=("return", "replace", "refund", "product", "payment"),
    cue=pattern(
        r"(?:start|open|do|set up|wants?|needs?) an exchange"
        r"|(?<!the )(?<!her )(?<!his )(?<!an )exchange(?! (?:policy|status|window|rules?))"
        rf"|(?:swap|trade|upgrade|downgrade)(?= {_NOT_GOODS}|\W*$)"
        rf"|(?:change|switch|modify)(?= {_NOT_GOODS}(?:\S+ ){{0,7}}(?:to|for|into|->) )"
        r"|(?:send|ship) (?:\S+ ){1,4}instead"
        r"|(?:wants?|needs?|get|like) (?:\S+ ){0,4}(?:exchanged|swapped)"
        r"|replace(?= (?:\S+ ){0,5}(?:with|by) (?!(?:an? |the )?(?:new|same|another)))"
        r"|(?:send|ship|get|wants?|needs?) (?:\S+ )?(?:another (?:size|colou?r|model)|a size (?:up|down)"
        r"|(?:a|the) (?:different|bigger|larger|smaller)(?! (?:\w+ )?(?:address|card|payment)))"
        rf"|(?:wants?|needs?|prefers?) (?!to |(?:\w+ )?(?:refund|money)){_NOT_GOODS}(?:\S+ ){{1,6}}instead"
        r"|(?:prefers?|rather have|meant to (?:get|order|buy)) (?:the|an?) (?:\S+ ){1,3}(?:one|version|model)"
        rf"|(?:->|→)(?= {_NOT_GOODS}(?!\d+ \w+ (?:st|ave|road|lane)|cancel|return|refund|replace)\w)"
        r"|change (?:\w+ )?(?:size|colou?r|items?|variant)"
    ),
    amends=_amends,
    run=_exchange,
)
