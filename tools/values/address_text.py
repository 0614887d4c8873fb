"""What surrounds an address when it is pasted: Slack's markup, a form's labels, notes for the courier."""

import re
import unicodedata

_LINE_MARKS = re.compile(r"(?m)^(?:[ \t]{0,8}(?:>|&gt;|[•◦▪‣·]|(?:[-–]|[1-9][.)])(?= )))+")
_EMPHASIS = re.compile(r"[*`]|(?<![^\W_])_|_(?![^\W_])")
_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ＃－：（）]")
_LABEL = re.compile(
    r"""(?<![\w/]) (?:
      (?P<address2> address [ ]? (?:line[ ]?)? 2 | line[ ]?2 | second[ ]line )
    | (?P<unit> apt|apartment|suite|unit|flat ) (?:/(?:suite|unit))?
    | (?P<address1> street (?:[ ]address)? | address (?:[ ]?(?:line[ ]?)?1)? | line[ ]?1 | stra(?:ß|ss)e )
    | (?P<city> (?:city|town) (?:/(?:city|town))? | ort | stadt )
    | (?P<state> (?:state|province) (?:/(?:province|region))? | county | region )
    | (?P<zip> zip (?:/postal)? (?:[ ]?code)? | post(?:al)?[ ]?code | plz )
    | (?P<country> country | land )
    ) [ ]{0,2} :""",
    re.IGNORECASE | re.VERBOSE,
)
_ASIDE = re.compile(
    r"""\( (?![a-z]{2}\)) (?P<bracketed>[^()]{1,80}) \)
    | \b (?: c/o | care[ ]of | attn | fao ) \b [^,;\n\d(]{1,60} (?=[,;\n(]|$)
    | \b (?:rear|back|side|front) [ ] (?:entrance|door) \b""",
    re.IGNORECASE | re.VERBOSE,
)


def without_markup(text: str) -> str:
    text = _FULL_WIDTH.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]), text)
    return _EMPHASIS.sub("", _LINE_MARKS.sub("", text)).strip()


def labelled_values(text: str) -> list[tuple[str, str]]:
    """Each label's field and value, in order. What precedes the first label is the street."""
    labels = list(_LABEL.finditer(text))
    if not labels:
        return []
    lead = text[: labels[0].start()]
    values = [("address1", lead)] if lead.strip() else []
    for label, end in zip(labels, [*(label.start() for label in labels[1:]), len(text)], strict=True):
        value = text[label.end() : end]
        if label["unit"]:
            is_bare = re.match(r"\W*[\w-]{1,5} *(?:[,;|/\n]|$)", value)
            values.append(("address2", f"{label['unit']} {value.strip()}" if is_bare else value))
        else:
            values.append((str(label.lastgroup), value))
    return [(field, re.sub(r"\s*\n\s*", ", ", value.strip(" ,;|/\r\n\t"))) for field, value in values]


def split_asides(text: str) -> tuple[str, list[str]]:
    """Takes out "c/o Acme" and "(rear entrance)", which belong on the second line wherever they stand."""
    asides = [(aside["bracketed"] or aside[0]).strip() for aside in _ASIDE.finditer(text)]
    return _ASIDE.sub(",", text), asides
