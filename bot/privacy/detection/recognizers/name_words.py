"""Splits a text into words, and notes what the lexicon and the neighbours say about each being a name."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum

from bot.privacy.detection.lexicon import Lexicon, fold
from bot.privacy.detection.text import END, HAN, LETTER, MASK, START, any_of, pattern
from bot.privacy.detection.words import CALENDAR_WORDS, COMPANIES, FUNCTION_WORDS, TITLES

_SIGN = rf"(?:{LETTER}|\d)"
_CLITIC = rf"'(?:s|ll|d){END}"
_TOKEN = pattern(rf"""
      (?P<unread> {MASK}+ | [{HAN}]+ | (?:https?://|www\.)[^\s|>]+ | :[a-z_+-]{{2,30}}: | &(?:amp|lt); )
    | &gt;
    | (?P<word> {LETTER}++ (?: (?!{_CLITIC}) ['-] {LETTER}++ ){{0,4}}+ )
      (?! -?\d | _{_SIGN} | \.(?:com|net|org|toml|pdf|jpg|png|csv)\b )
    | {_SIGN}++ (?:[-_.:]{_SIGN}++)*+                                   # a number or a code
    | {_CLITIC} | \n\s* | [^\s*_~`>]
""")

# "PlayStation" and "iPad", but not "McBride" or "DeAndre".
_TRADE_MARK = re.compile(r"(?!Fitz)(?:[A-Z][a-z]{3,}|[a-z]+)[A-Z][a-z]|[a-z]+OS$")

# After a slip such as "Plaese", not after a name.
_REQUEST = re.compile(
    r"(?: (?![a-z]+(?:ed|[^i]s) |said|sent|got|told|paid|bought|and|is the)[a-z]+)?"
    r" (?:my|me|the|you|your|i|it|this|for)\b"
)
_TITLE = pattern(rf"{START} {any_of(TITLES)} (?:\.[ ]?|[ ])")
_NAMING = pattern(rf"""
    (?P<of_a_thing> (?:product|item|brand|company|business|shop|store|file|model|carrier|user|plan) [ ] )?
    {START} (?:
          (?:sur|first|last|fore)?name (?:'?s)? (?:[ ]on[ ](?:it|the[ ]\w+))?
          (?:[ ](?:is|was|of|to|from|should[ ]be|will[ ]be))?
        | attn | c/o | fao | cardholder | signed (?:[ ](?:as|by|for[ ]by))? | (?:call|named)[ ](?:me|him|her)
        | goes[ ]by | known[ ]as | nickname(?:[ ]is)?
    ) [ :?"*-]{{1,4}}
""")
_INTRODUCING = pattern(rf"""
    {START} (?:
          this[ ]is | i'?m | i[ ]am | it'?s | under | named | called | says | said | dear | hi | hello | hey
        | tell | told | ask | asked | ping | email | call | cc | remind | contact | refund
        | (?:spoke|speak|talk|talked|speaking|belongs|apology|reply|assign|assigned|escalate)[ ](?:to|with)
        | for | with | by | find | look[ ]up
        | (?:customer|cust|client|buyer|recipient|holder|caller|kunde|kundin|cliente|colleague|manager
            |husband|wife|partner|son|daughter|kid|mother|father|mum|mom|dad|brother|sister|friend|neighbou?r)
          (?:[ ]is|[ ]was)?
        | (?:thanks|thank[ ]you|regards|best|cheers|sincerely|wishes) [,!.]?
    ) [\s:>*]{{1,5}}
""")


class Cue(IntEnum):
    """How strongly the words before announce a name."""

    NONE = 0
    INTRODUCED = 1
    NAMED = 2
    TITLED = 3


@dataclass(slots=True)
class Word:
    text: str
    start: int
    end: int
    key: str
    starts_sentence: bool
    cue: Cue
    is_alphabetic: bool = False
    can_be_name: bool = False
    is_ordinary: bool = True
    is_rare: bool = False
    is_misspelling: bool = False
    is_given_name: bool = False
    is_family_name: bool = False
    is_usually_name: bool = False
    is_proper_noun: bool = False
    is_well_known_place: bool = False
    is_nationality: bool = False
    is_trade_mark: bool = False
    is_brand_like: bool = False
    as_person: float = 0
    as_place: float = 0

    @property
    def is_listed_name(self) -> bool:
        return self.is_given_name or self.is_family_name

    @property
    def is_unknown(self) -> bool:
        """It is no English word, nor a slip for one."""
        return self.can_be_name and not (self.is_ordinary or self.is_misspelling or self.is_calendar_word)

    @property
    def is_calendar_word(self) -> bool:
        return self.key in CALENDAR_WORDS

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper() and not self.text.isupper()

    @property
    def stands_out(self) -> bool:
        """It has a capital that its place in the sentence does not explain."""
        return self.is_capitalised and not self.starts_sentence


def split_words(text: str, lexicon: Lexicon) -> list[Word]:
    cues = {match.end(): Cue.INTRODUCED for match in _INTRODUCING.finditer(text)}
    cues |= {match.end(): Cue.NAMED for match in _NAMING.finditer(text) if not match["of_a_thing"]}
    cues |= {match.end(): Cue.TITLED for match in _TITLE.finditer(text)}
    words: list[Word] = []
    for token in _TOKEN.finditer(text):
        if token[0] == "&gt;":  # Slack's quotation mark
            continue
        written = MASK if token["unread"] else unicodedata.normalize("NFC", token[0][:60])
        starts_sentence = not words or words[-1].text[0] in '.!?"“\n•-'
        word = Word(written, *token.span(), fold(written), starts_sentence, cues.get(token.start(), Cue.NONE))
        if token["word"]:
            _look_up(
                word, lexicon, opens_a_request=starts_sentence and bool(_REQUEST.match(text, token.end()))
            )
        words.append(word)
    return words


def _look_up(word: Word, lexicon: Lexicon, *, opens_a_request: bool) -> None:
    key, parts = word.key, word.key.split("-")
    word.is_alphabetic = True
    word.is_given_name = all(part in lexicon.given_names for part in parts) or (
        lexicon.is_foreign_given_name(key)
    )
    word.is_family_name = all(part in lexicon.family_names for part in parts)
    word.is_proper_noun = key in lexicon.proper
    word.is_well_known_place = lexicon.is_well_known_place(key)
    word.is_nationality = lexicon.is_nationality(key)
    word.is_ordinary = lexicon.is_ordinary(key, has_capital=word.is_capitalised)
    word.is_trade_mark = bool(_TRADE_MARK.match(word.text))
    word.can_be_name = not (
        len(key) == 1 or key in FUNCTION_WORDS or key in TITLES or key in COMPANIES or word.is_trade_mark
    )
    word.is_brand_like = lexicon.table.row(key).keys() & {"en", "given", "family"} == {"en"}
    word.is_rare = word.can_be_name and word.is_ordinary and lexicon.is_rare(key)
    if not word.is_ordinary and (word.text.islower() or (word.starts_sentence and len(key) > 4)):
        only_swaps = not (word.text.islower() or opens_a_request)
        word.is_misspelling = lexicon.is_misspelling(key, only_swaps=only_swaps)
    word.is_usually_name = (
        word.is_listed_name
        and word.can_be_name
        and not word.is_calendar_word
        and (not word.is_ordinary or lexicon.is_usually_proper(key))
    )
