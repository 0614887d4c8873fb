"""Tells what staff wrote themselves from what they pasted, quoted or forwarded.

Where code knows that words are somebody else's (a forward, a file, a ticket), it quotes them with ">" as they
enter. The mark is part of the text, so it lasts through scrubbing, edits and storage.
"""

import re
from typing import NamedTuple, TypeVar, cast

# A longer message is taken to be pasted, but for a short first line.
MAX_OWN_CHARACTERS = 600
# Opens a quoted line that Slack took from a linked page, and that nobody in the case wrote.
PREVIEW_MARK = "(link preview)"

_QUOTED = re.compile(r"^[ \t]*(?:>|&gt;).*$|```.*?```", re.MULTILINE)
_PREVIEW = re.compile(rf"\n?^[> ]+{re.escape(PREVIEW_MARK)}.*", re.MULTILINE)
_PASTE_BEGINS = re.compile(
    r"^[ \t]*(?:```|dear |-+ ?(?:forwarded|original))"
    r"|\b(?:from|subject|wrote|writes|says|said)\s*[:：]"
    r"|\b(?:e-?mail|message|note)(?: says| reads| from [^:\n]{1,40})[:：]"
    r"|\b(?:e-?mail|message)[:：](?! ?(?:\[EMAIL_|[^\s@]{1,64}@))"
    r"|(?:\b(?:her|his|their|customer|order|gift) |(?<=['’]s ))note[:：]"
    r"|(?:(?<![^\s:：(])\"|[“「])(?=[^\"“”「」]{40,}[\"”」])",
    re.IGNORECASE | re.MULTILINE,
)
_FIRST_LINE = re.compile(r".{0,300}$|", re.MULTILINE)
_UNDER_A_QUOTATION = re.compile(r"(?:(?!>|&gt;).+\n+)?(?:(?:>|&gt;).*\n+)+(?!>|&gt;)(.+)")
_IN_QUOTES = re.compile(r"(?<!\w)(?:\"[^\"]*\"|'[^'\n]*'(?!\w)|‘[^’]*’)|“[^”]*”|「[^」]*」")
_CUSTOMERS_VOICE = re.compile(
    r"\b(?:refund|pay|credit|owes?|reimburse|compensate|charged) me\b"
    r"|\b(?:give|send) me (?:back |a refund|\W?\d)"
    r"|\bmy (?:money|order|parcel|package|card|account|refund|bank|purchase|delivery)\b"
    r"|\bI(?:['’]d| would| am|['’]m)? "
    r"(?:want|demand|expect|deserve|require|request|like|need|owed)(?:ing)?\b(?! (?:you )?to )"
    r"|\bI (?:ordered|bought|paid|received)\b|^(?:(?:kind |best )?regards|sincerely)\b"
    r"|退我|赔我|给我退|我的订单|我要求",
    re.IGNORECASE | re.MULTILINE,
)
_ABOUT_THE_CUSTOMER = re.compile(
    r"\b(?:her|him|them|the customer|(?<!gesture of )goodwill(?! gesture))\b|[他她]", re.IGNORECASE
)
# Staff seldom write so: things of one's own, a grievance, a word to the shop, a salutation or a signature.
_LIKE_A_LETTER = re.compile(
    r"\bmy (?!(?:own |last |first |earlier |previous )?(?:bad|fault|mistake|error|typo|mix-?up|apolog|custom"
    r"|client|call|manager|lead|supervis|boss|colleague|team|shift|end|side|part\b|limit|approval|authority"
    r"|note|message|request|ticket|case|view|opinion|guess|suggestion|decision|offer|promise|queue))\w"
    r"|\b(?:for our (?:trouble|time|inconvenience)|(?:back|refunded|returned|credited) to (?:me|us))\b"
    r"|\b(?:refund|reimburse|compensate|owes?|charged|cost) (?:us|me)\b|\b(?:I was|we were) (?:over)?charged"
    r"|\b(?:I|we)(?:['’](?:m|re|ve)| am| are| was| were| have| had)?(?: (?:been|so|very|really|still|just))* "
    r"(?:disappointed|unhappy|upset|furious|frustrated|entitled|waited"
    r"|waiting(?= (?:\w+ ){1,2}(?:days|weeks))|purchased|never (?:got|received)|had to (?:buy|pay))\b"
    r"|\bor I(?:['’]ll| will)? (?:\w+ )?(?:call|contact|dispute|report|leave|post|go|file|take)\b"
    r"|\byour (?:shop|store|company|product|courier|driver|service|staff|site|website|warehouse|packaging)"
    r"|\byou (?:guys |people )?(?:owe|(?:over)?charged|shipped|delivered|lost|ruined|promised)\b"
    r"|^(?:to whom it may|(?:hi|hello|hey|good \w+),? (?:support|customer (?:service|care))\b)"
    r"|^(?:hi|hello|good (?:morning|afternoon|evening))(?: there| team)?,[ \t]*\n"
    r"|\b(?:thanks|thank you|regards|best|cheers|wishes|sincerely|yours)[,.!]?"
    r"(?:\s+\[PERSON_\d+\]|\s*\n\s*(?-i:[A-Z][a-z]+(?: [A-Z][a-z.]*)?))\s*$"
    r"|^[-–—] ?\[PERSON_\d+\]\s*\Z|我的(?:钱|包裹|快递|损失)|我买|赔偿我|补偿我|你们(?:店|家|的)",
    re.IGNORECASE | re.MULTILINE,
)
_FOR_THE_CUSTOMER = re.compile(
    r"\b(?:refund|give|credit|pay|offer(?:ed)?|promised?|back to) (?:him|her|them|\[PERSON_\d+\])(?!\w)"
    r"|\b(?:the|this) customer\b|给[他她]",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"\n|:\s|[.!?]\s|[。！？]")

AnyText = TypeVar("AnyText", bound=str)


class Split(NamedTuple):
    typed: str  # staff's own words, and the lines after a quotation, which are only likely to be theirs
    pasted: str


def own_words(message: AnyText) -> AnyText:
    """What comes before anything pasted. Only this may give an order, a note or an amount."""
    marks = (pattern.search(message) for pattern in (_QUOTED, _PASTE_BEGINS))
    words = message[: min((mark.start() for mark in marks if mark), default=len(message))].strip()
    if len(words) > MAX_OWN_CHARACTERS and (first_line := _FIRST_LINE.match(words)):
        words = first_line[0].strip()
    return cast(AnyText, words)  # part of a scrubbed text is scrubbed


def without_previews(message: AnyText) -> AnyText:
    return cast(AnyText, _PREVIEW.sub("", message))


def words_for_figures(message: str) -> str:
    """Staff's own words, less what reads like a customer's although nothing marks it as pasted.

    One closing line under a quotation is theirs too.
    """
    closing = _UNDER_A_QUOTATION.fullmatch(message.strip())
    words = "\n\n".join([own_words(message), own_words(closing[1]) if closing else ""])
    words = _IN_QUOTES.sub(" … ", words)
    if voice := _CUSTOMERS_VOICE.search(words):
        # A paste may begin anywhere before its "my order", so only an opening order about "her" is kept.
        opening = _SENTENCE_END.split(words)[0]
        words = opening if len(opening) <= voice.start() and _ABOUT_THE_CUSTOMER.search(opening) else ""
    if _LIKE_A_LETTER.search(words):
        words = "\n".join(filter(_FOR_THE_CUSTOMER.search, _SENTENCE_END.split(words)))
    return words.strip()


def split_pasted(message: str) -> Split:
    """For making sense of a request, where a wrong guess costs no more than a question or a card."""
    rest = _QUOTED.sub("", message)
    cut = paste.start() if (paste := _PASTE_BEGINS.search(rest)) else len(rest)
    return Split(rest[:cut].strip(), "\n".join([*_QUOTED.findall(message), rest[cut:]]).strip())
