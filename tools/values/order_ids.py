"""Order ids as people type them."""

import re
import unicodedata

_WRAPPING = " \t\r\n*_~`'\"“”‘’「」().,;:!?。、"
_WHOLE_ID = re.compile(r"(?:order\s*)?(#\s?)?([a-z0-9]+(?:[-_./][a-z0-9]+)*)", re.IGNORECASE | re.ASCII)
_LONGEST_ID = 40
_DASH = re.compile(r"[\u2010\u2012\u2212]|(?<=\d)\u2013(?=\d)")  # what word processors make of a hyphen

# The rest of "2001-2", "2001.2" or "2001/B". Cut short, it would be another order's id. After a stop or a
# slash, a word or a second id is no part of it.
ID_TAIL = r"""(?:[-_][a-z0-9]+
    |[./](?![a-z]\d{6})(?:[a-z]{0,6}\d[a-z0-9]*|(?!i\b)(?:[a-z]|(?-i:[A-Z]{2,3}))(?![a-z0-9'’])))*+"""

_PREFIX = r"(?:[a-z]{1,12}(?:[-_][a-z]{1,6})?[-_]?)"  # "EN", "SO-", "SHOP-UK-"
_ANNOUNCED_PREFIX = rf"(?:{_PREFIX}|(?!n[or]\.)[a-z]{{1,6}}[./]|[a-z]\d[a-z]?[-_./])"  # also "EU/", "B2B-"
_PART = r"(?:[-_/][a-z0-9]{1,2}|\.[a-z0-9])"  # too short for a date, a phone number or cents
_SUFFIX = r"(?:-?[a-z]{1,4}\d?)"
REFERENCE = "ret|exc|clm|rep|ref|rfd|chg|tkt|rma"  # what begins a return's id, or a ticket's
_NOT_AN_ORDER = rf"(?!(?:{REFERENCE}|sku|inv|usd|eur|gbp|cny|rmb|jpy)[-_]?\d)"
_ASKS_ABOUT = r"(?:cancel|track|check|look\s?up|pull\sup|where\sis|where's|(?:status|address)\s(?:of|for|on))"
# What follows a number that counts nothing: not "order 2 more", "from 1200 to 900" or "order 12.50".
_STANDS_ALONE = r"""(?=$|[?!;:)]|[.,](?!\d)|\s?[\u4e00-\u9fff](?<![个件元份])
    |\s(?:is|was|has|hasn't|for|and|from|please|because|arrived|came|never|didn't|she|he|they|it)\b)"""

# ASCII mode, so that a Chinese character next to an id is a boundary.
_ID_IN_TEXT = re.compile(
    rf"""
      <[\#@!][^>\s]{{0,80}}>                                         # Slack's own markup is skipped,
    | (?<![\w.+-])[\w.+-]{{1,64}}@[\w.-]{{1,80}}                     # as are emails
    | \b(?:apt|apartment|suite|ste|unit|flat|room|box|ticket)\.?\s?\#\s?\w+   # and other numbered things
    | \b(?:option|item|step|line|size|rule|reason|priority|parcel|package|card|question|attempt|our|the|my)
      \s\#\d\d?\b
    | \b(?:{REFERENCE})-(?P<referenced>[a-z]\d{{6,9}}(?:[-_./][a-z0-9]+)*?)  # "RET-W1234567-1"
      (?:-\d+)?(?![-_./]?[a-z0-9])
    | (?:(?<![a-z0-9&])|(?<=order)(?=\#)|(?=订单))
      (?: \#(?P<marked>{_ANNOUNCED_PREFIX}?\d{{3,20}}(?:-?[a-z0-9]{{1,6}})?)
        | (?P<lettered>(?:(?!order)[a-z]{{1,6}}[-_])?[a-z]\d{{6,9}})
        | (?:orders?:?\s(?:(?:number|no\.?|id):?\s)?|订单号?[:是\s]?)
          (?P<named>(?:{_ANNOUNCED_PREFIX}\d{{3}}|(?:\d{{1,3}}[-/])?\d{{4}})\d{{0,16}}{_SUFFIX}?)
        | (?:\#|order\s(?:number|no\.?|id):?\s)(?P<short>\d{{1,3}})(?![.,]\d)   # Medusa counts from 1
        | (?:order\s|订单号?\s?|{_ASKS_ABOUT}\s(?=\d{{3}}))
          (?P<bare>\d{{3,6}}{_PART}|\d{{1,6}})(?:{_STANDS_ALONE}|(?=\sto\b))
        | from\s(?!(?:19|20)\d\d\b)(?P<source>\d{{4}}{_PART}?)(?![.,]\d){_STANDS_ALONE}
        | (?:{_ASKS_ABOUT}\s|from\s(?![\w-]{{1,40}}\sto\b)|^(?=[\w-]{{1,40}}\W?$))
          {_NOT_AN_ORDER}(?P<prefixed>{_PREFIX}\d{{4,10}}{_SUFFIX}?)
      )(?![a-z0-9]){ID_TAIL}
    """,
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)
_NEXT_IN_LIST = re.compile(
    rf"(?:,?\s(?:and|or|&)\s|,\s|\s?[和、]\s?)({_PREFIX}?\d+{ID_TAIL})(?:{_STANDS_ALONE}|(?=\sare\b))",
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)


def normalize_order_id(text: str) -> str | None:
    """The id in its usual form ("#W1234567"), or None unless the whole text is one order id."""
    match = _WHOLE_ID.fullmatch(_plain(text).strip(_WRAPPING))
    if not match or len(match[2]) > _LONGEST_ID:
        return None
    digits = sum(character.isdigit() for character in match[2])
    return f"#{match[2].upper()}" if digits >= (1 if match[1] else 3) else None


def find_order_ids(text: str) -> list[str]:
    """Every order id in a message, each once, in order. A bare number needs a word such as "order"."""
    text, found = _plain(text), []
    for match in _ID_IN_TEXT.finditer(text):
        if not match.lastgroup:
            continue
        end = match.end("referenced") if match["referenced"] else match.end()
        first = text[match.start(match.lastgroup) : end]
        found.append(first)
        # "orders 1001 and 1002": the rest of a list looks like its first.
        while (
            len(first) > 2 and (more := _NEXT_IN_LIST.match(text, end)) and _shape(more[1]) == _shape(first)
        ):
            found.append(more[1])
            end = more.end()
    return list(dict.fromkeys(f"#{each.upper()}" for each in found))


def _shape(order_id: str) -> str:
    """Up to the end of its first number."""
    return re.sub(r"\d", "0", re.sub(r"(?<=\d)[-_./].*", "", order_id).upper())


def _plain(text: str) -> str:
    return _DASH.sub("-", unicodedata.normalize("NFKC", text))
