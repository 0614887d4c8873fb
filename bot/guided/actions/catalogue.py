from bot.guided.action import Action, Case
from bot.guided.names import best_named, is_in_name, name_words, thing_words
from bot.guided.questions import Question
from bot.guided.wording import bullets, paragraphs, variant_line
from bot.guided.words import pattern
from bot.locale import say
from tools.lookups.products import ProductSummary, ProductsView, ProductView
from tools.values.text import _

_DETAILED, _MOST_VARIANTS = 3, 20
ASKS_FOR_GOODS = pattern(r"(?:we|you) (?:have|got|do)|any|left|how much|costs?|going for|versions?|options?")
_ABOUT_THE_RANGE = pattern(
    r"stock|sell|carry|availab(?:le|ility)|prices?|costs?|much|many|how|any|search|find|products?|list|kinds?"
    r"|variants?|options?|versions?|colou?rs?|sizes?|catalog(?:ue)?|cheapest|sold|out|still|left(?![- ]hand)"
)


def words_beyond(question: str, answer: str = "") -> list[str]:
    """The question's words that are neither about the range in general, nor in the answer."""
    known = name_words(answer)
    return [word for word in thing_words(_ABOUT_THE_RANGE.sub(" ", question)) if not is_in_name(word, known)]


async def _show_products(case: Case) -> str:
    steps = case.call_each("get_product", [{"product_id": each} for each in _product_ids(case)])
    return paragraphs(
        *(_text(ProductView.model_validate(s.result)) if s.status == "ok" else s.refusal for s in steps)
    )


def _product_ids(case: Case) -> list[str]:
    if not (query := " ".join(words_beyond(case.said[-1].words.own))[:200]):
        case.ask(Question.PRODUCT)
    found = case.read(ProductsView, "search_products", query=query).products
    named = best_named(query, [product.name for product in found])
    if len(meant := [product for product in found if product.name in named] or found) > _DETAILED:
        case.finish(bullets(map(_summary_line, meant)))
    return [product.product_id for product in meant]


def _text(product: ProductView) -> str:
    heading = say(
        "**{name}**, variants in stock: {count}", name=product.name, count=product.available_variants
    )
    variants = sorted(product.variants, key=lambda variant: not variant.available)
    return f"{heading}\n{bullets(map(variant_line, variants[:_MOST_VARIANTS]))}".strip()


def _summary_line(product: ProductSummary) -> str:
    stock = say("from {price}", price=product.lowest_price) if product.lowest_price else say("out of stock")
    return f"**{product.name}**: {stock}"


PRODUCT = Action(
    name="product",
    meaning="what the shop sells: stock, variants and prices",
    kind="read",
    tools=("search_products",),
    deed=_("search the products"),
    topic=_("Products and stock"),
    asks=(Question.PRODUCT,),
    cue=pattern(
        r"(?:in|out of) stock|stock (?:check|on|of|level)|sold out|do we (?:still )?(?:sell|carry|stock)"
        r"|variants|(?:what|which) (?:other )?(?:colou?rs|sizes|options|versions)|comes? in(?! yet|\W*$)"
        r"|other \w+s (?:\S+ ){0,7}come in|catalog(?:ue)?"
        r"|colou?rs|sizes|available|price(?! (?:match|difference|drop))"
    ),
    run=_show_products,
)
