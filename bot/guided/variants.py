"""Which variants of a product staff describe: "the navy one", "a size up", "2L", "not waterproof"."""

import re
from collections.abc import Iterator, Mapping, Sequence

from bot.guided.names import singular
from bot.guided.spelling import is_slip_of
from bot.guided.words import PLACEHOLDER, pattern, without_order_ids
from tools.lookups.products import VariantView

Wishes = dict[str, set[str]]  # for each option named, the values that would do

_SAME_WORD = {
    "small": "s",
    "medium": "m",
    "med": "m",
    "large": "l",
    "liter": "l",
    "litre": "l",
    "gray": "grey",
    "in": "inch",
    "feet": "ft",
    "foot": "ft",
    "hr": "hour",
    "lefty": "left",
}
_SIZES = ("xxs", "xs", "s", "m", "l", "xl", "xxl")
_NOT_A_WISH = pattern(r"too (?:small|large|big)|(?:that's|is|all) right|right (?:now|away|size|colou?r)")
_UP = pattern(r"size up|up a size|next size(?! down)|bigger|larger|longer")
_DOWN = pattern(r"size down|down a size|smaller|shorter")
_CHEAPEST = pattern(r"cheapest|least expensive|lowest price")
_DEAREST = pattern(r"most expensive|priciest|dearest")
_UNWANTED = r"(?:no|not|non|without|instead of|rather than|from) (?:the |an? )?"
_SWITCHES = frozenset(["yes", "no", "none"])


def wishes(text: str, variants: Sequence[VariantView], present: Mapping[str, str]) -> Wishes:
    """The option values that the text names, other than the present ones."""
    said = " ".join(_terms(_NOT_A_WISH.sub(" ", PLACEHOLDER.sub(" ", without_order_ids(text)))))
    values: Wishes = {}
    for variant in variants:
        for option, value in variant.options.items():
            values.setdefault(option, set()).add(value)
    fits = {(o, v): fit for o in values for v in values[o] if (fit := _fit(said, o, v, values[o]))}
    wanted: Wishes = {}
    for option in values:
        others = {v: fit for (o, v), fit in fits.items() if o == option and v != present.get(option)}
        # "black" in "the black dial" is not a wish for a black strap too.
        others = {
            v: fit for v, fit in others.items() if fit >= max(f for (_, w), f in fits.items() if w == v)
        }
        if others:
            wanted[option] = {value for value, fit in others.items() if fit == max(others.values())}
    return wanted or dict(_one_step(text, values, present))


def fitting(text: str, variants: Sequence[VariantView], wanted: Wishes) -> list[VariantView]:
    found = [v for v in variants if all(v.options.get(option) in values for option, values in wanted.items())]
    in_stock = [variant for variant in found if variant.available]  # the shop lists the cheapest first
    if in_stock and names_a_price(text):
        return in_stock[:1] if _CHEAPEST.search(text) else in_stock[-1:]
    return found


def names_a_price(text: str) -> bool:
    return bool(_CHEAPEST.search(text) or _DEAREST.search(text))


def _terms(text: str) -> list[str]:
    text = re.sub(r"\bt[- ]?shirt|'\w+", " ", text.lower())
    text = re.sub(r"\b(?:extra|x)[- ]?(l|s)(?:arge|mall)\b", r"x\1", text)
    text = re.sub(r"(?<![\d-])(?<!\d )\bin\b(?![- ]ear)", " ", text)
    return [_SAME_WORD.get(w, w) for w in map(singular, re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", text))]


def _fit(said: str, option: str, value: str, siblings: set[str]) -> float:
    """0 if the value is not named; more for all of its words, and for its option's name beside them."""
    name = [term for term in _terms(option) if term not in ("color", "colour", "type")]
    if value.lower() in _SWITCHES:
        if not name or not (found := re.search(rf"\b({_UNWANTED})?{re.escape(name[0][:7])}", said)):
            return 0
        return float(bool(found[1]) != (value.lower() == "yes"))
    terms = _terms(value)
    shared = {term for other in siblings - {value} for term in _terms(other)}
    telling = [t for t in terms if t not in shared and (len(t) > 2 or t.isdigit())]
    mended = " ".join(next((t for t in terms if is_slip_of(word, t)), word) for word in said.split())
    for phrase, fit in [(" ".join(terms), 1 + len(terms) / 10), *((term, 0.5) for term in telling)]:
        for found in re.finditer(rf"(?<!\S)({_UNWANTED})?{re.escape(phrase)}(?!\S)", mended):
            beside = [*mended[: found.start()].split()[-2:], *mended[found.end() :].split()[:1]]
            is_a_count = fit < 1 and phrase.isdigit() and beside and beside[-1] in ("gb", "tb", "x", "of")
            is_a_unit = phrase in _SIZES and re.search(r"\d $", mended[: found.start()])  # the L of "2L"
            if phrase and not (found[1] or is_a_count or is_a_unit):
                return fit + bool(set(name) & set(beside))
    return 0


def _one_step(text: str, values: Wishes, present: Mapping[str, str]) -> Iterator[tuple[str, set[str]]]:
    step = 1 if _UP.search(text) else -1 if _DOWN.search(text) else 0
    for option in sorted(present.keys() & values.keys(), key=lambda name: "size" not in name) if step else ():
        sizes = {value: size for value in values[option] | {present[option]} if (size := _size(value))}
        if present[option] in sizes:
            beyond = [value for value in sizes if (sizes[value] - sizes[present[option]]) * step > 0]
            yield option, set(sorted(beyond, key=lambda value: sizes[value] * step)[:1])
            return


def _size(value: str) -> float | None:
    first = next(iter(_terms(value)), "")
    return _SIZES.index(first) + 1 if first in _SIZES else float(first) if first[:1].isdigit() else None
