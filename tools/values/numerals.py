"""Numbers as people write them: grouped, with either decimal mark, or in words."""

import re
from decimal import Decimal

DIGITS = r"\d{1,3}(?:[,.' ]\d{3})+(?:[.,]\d{1,2})?(?!\d)|\d{1,15}(?:[.,]\d{1,3})?|(?<!\w)\.\d{1,2}"

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TEENS, _TENS = "sixteen seventeen eighteen nineteen", "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"{_SMALL} {_TEENS}".split())}
_VALUES |= {word: 20 + 10 * at for at, word in enumerate(_TENS.split())}
_VALUES |= {word: value for value, word in enumerate("零一二三四五六七八九")} | {"两": 2}
_SCALES = {"hundred": 100, "thousand": 1000, "十": 10, "百": 100, "千": 1000}
_WORD = "|".join(sorted((word for word in (*_VALUES, *_SCALES) if word.isascii()), key=len, reverse=True))
_SPELT = re.compile(
    rf"\b(?:a (?=hundred|thousand))?(?:{_WORD})(?:(?:[ -]|(?<=dred|sand) and )(?:{_WORD})){{0,8}}\b"
    r"|(?!一半|百分)[零一二两三四五六七八九十百千]{1,8}"
)
_IDIOMS = {"a fiver": "5 quid", "a tenner": "10 quid", "a dollar": "1 dollar", "a buck": "1 buck"}


def number(digits: str) -> Decimal:
    """A last separator with three digits after it groups thousands. Any other is the decimal mark."""
    whole, mark, rest = re.sub(r"[' ]", "", digits).replace(",", ".").rpartition(".")
    if not mark or (len(rest) == 3 and whole.strip("0")):
        return Decimal(whole.replace(".", "") + rest)
    return Decimal(f"{whole.replace('.', '')}.{rest}")


def with_digits(text: str) -> str:
    """Lower-case text, with "twenty-five" as "25"."""
    text = re.sub(rf"\b(?:{'|'.join(_IDIOMS)})\b", lambda found: _IDIOMS[found[0]], text)
    return _SPELT.sub(_in_digits, text)


def _in_digits(found: re.Match[str]) -> str:
    done, part = 0, 0
    for word in re.findall(rf"{_WORD}|[^\x00-\x7f]", found[0]):
        if word == "hundred":
            part = (part or 1) * 100
        elif word in _SCALES:
            done, part = done + (part or 1) * _SCALES[word], 0
        elif part % (100 if _VALUES[word] > 9 else 10) or 9 < part % 100 < 20:
            return found[0]  # "twelve fifty" is 12.50 or 1250
        else:
            part += _VALUES[word]
    return str(done + part)
