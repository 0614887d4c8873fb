"""One spelling for text, so that formatting can neither hide a value nor make one look new."""

import re
import unicodedata

_DECORATION = re.compile(
    r"[*`\u00ad\u200b-\u200f\u2060\ufeff]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|\\(?=[_$#.-])"
)
_LOOKALIKES = re.compile("[’‘“”「」‑‐]")
_PLAIN = dict(zip("’‘“”「」‑‐", '\'\'""""--', strict=True))

_UNITS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: n for n, word in enumerate(_UNITS.split(), 1)},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
    **{digit: n for n, digit in enumerate("一二三四五六七八九", 1)},
    "两": 2,
}
_SCALES = {"hundred": 100, "thousand": 1000, "十": 10, "百": 100, "千": 1000}
_WORD = "|".join([*_UNITS.split(), *_TENS.split(), "hundred", "thousand"])
NUMBER_IN_WORDS = rf"\b(?:{_WORD})(?:[ -](?:and )?(?:{_WORD})){{0,5}}\b|[一二三四五六七八九十百千两]{{1,7}}"


def pattern(source: str) -> re.Pattern[str]:
    """Caseless; a Chinese character ends a word. Line breaks and indents are layout, other spaces count."""
    return re.compile(re.sub(r"\n *", "", source), re.IGNORECASE | re.ASCII)


def plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    return _DECORATION.sub("", _LOOKALIKES.sub(lambda mark: _PLAIN[mark[0]], text))


def whole_number(words: str) -> int:
    """Digits, or a match of NUMBER_IN_WORDS."""
    if words.isdigit():
        return int(words)
    total = current = 0
    for word in re.findall(r"[a-z]+|[^\x00-\x7f]", words.lower()):
        if word in _SCALES:
            total, current = total + (current or 1) * _SCALES[word], 0
        else:
            current += _VALUES.get(word, 0)
    return total + current
