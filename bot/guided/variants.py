"""Which variants of a product staff name outright: "the navy one", "a large", "2L"."""

import re
from collections.abc import Mapping, Sequence

from bot.guided.names import singular
from bot.guided.words import PLACEHOLDER, pattern, without_order_ids
from tools.lookups.products import VariantView

Wishes = dict[str, set[str]]  # for each option named, the values that would do

_SAME_WORD = {"small": "s", "medium": "m", "large": "l", "liter": "l", "litre": "l", "gray": "grey"}
_NOT_A_WISH = pattern(r"too (?:small|large|big)|(?:that's|is|all) right|right (?:now|away|size|colou?r)")
_COMPARES = pattern(r"size (?:up|down)|a size(?! \w)|next size|\w+(?:gg|rg|all|ng|rt|eap)e(?:r|st)")
_UNWANTED = r"(?:no|not|non|without|instead of|rather than|from) (?:the |an? )?"


def wishes(text: str, variants: Sequence[VariantView], present: Mapping[str, str]) -> Wishes:
    """The option values that the text names, other than the present ones. None, if it says more than that."""
    said = _terms(_NOT_A_WISH.sub(" ", PLACEHOLDER.sub(" ", without_order_ids(text))))
    options = {each for variant in variants for each in variant.options.items()}
    if _COMPARES.search(text) or any(v in ("yes", "no") and _terms(o) in said for o, v in options):
        return {}
    wanted: Wishes = {}
    for value in sorted({value for _, value in options}, key=len, reverse=True):  # "rose gold" before "gold"
        named = re.compile(rf"(?<!\S)({_UNWANTED})?{re.escape(_terms(value))}(?!\S)")
        holders = [option for option, each in options if each == value and present.get(option) != value]
        if any(not found[1] for found in named.finditer(said)) and holders and value not in ("yes", "no"):
            if holders[1:]:
                return {}
            wanted.setdefault(holders[0], set()).add(value)
        said = named.sub("_", said)
    return wanted


def _terms(text: str) -> str:
    text = re.sub(r"\bt[- ]?shirt|'\w+", " ", text.lower())
    text = re.sub(r"\b(?:extra|x)[- ]?(l|s)(?:arge|mall)\b", r"x\1", text)
    return " ".join(_SAME_WORD.get(w, w) for w in map(singular, re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", text)))
