"""Undoes what hides a value: the escapes of JSON, links and HTML, and invisible characters."""

import html
from collections.abc import Sequence
from urllib.parse import unquote

from bot.privacy.detection.text import pattern

_ENCODED = pattern(r"""
      \\{1,2} (?-i: [nrt"/] | u[0-9a-fA-F]{4} )
    | %(?:25)? (?: [2-7][0-9a-f] (?<!\d%\d\d) | [24]0 | 0[ad] )
    | %[cd][0-9a-f] %[89ab][0-9a-f] | %e[0-9a-f] (?:%[89ab][0-9a-f]){2}
    | &(?:amp;)? (?: \#\d{2,5} | \#x[0-9a-f]{2,4} | (?!amp|[lg]t)[a-z]{4,7} ) ;
    | [\u00ad\u034f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff]
""")


def decoded(text: str) -> tuple[str, Sequence[int]]:
    """The text as it is meant, and where each of its characters, and its end, stands in the original."""
    pieces: list[str] = []
    places: list[int] = []
    position = 0
    for match in _ENCODED.finditer(text):
        meant = _meaning(match[0])
        pieces += [text[position : match.start()], meant]
        places += [*range(position, match.start()), *[match.start()] * len(meant)]
        position = match.end()
    return "".join(pieces) + text[position:], [*places, *range(position, len(text) + 1)]


def _meaning(code: str) -> str:
    match code[0], code.lstrip("\\"):
        case "%", _:
            meant = unquote(unquote(code))
        case "&", _:
            meant = html.unescape(html.unescape(code))
        case "\\", escape:
            meant = (
                chr(int(escape[1:], 16))
                if escape[1:]
                else {"n": "\n", "r": " ", "t": " "}.get(escape, escape)
            )
        case _:
            return ""
    return "" if len(meant) == 1 and _ENCODED.fullmatch(meant) else meant
