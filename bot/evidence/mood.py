"""Whether words are stated as fact, or denied, asked, foreseen, reported or part of a rule."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from bot.evidence.prose import Sentence
from bot.evidence.text import pattern


class Mood(Enum):
    STATED = auto()
    DENIED = auto()
    REPORTED = auto()  # as someone else's words
    OPEN = auto()  # a question, a condition, an offer, the future or a rule


_NEW_SUBJECT = (
    r"(?:(?:I|we|it|the|she|he|they|her|his|is|are|was|were|has|have|will|can|should|a|an)\b|[$€£#\[])"
)
_BREAK = pattern(
    rf"""
    ,(?!\d| (?:\w+,? )?n?or )|[;()—|]|: |:$|\s[-–]\s|\b(?:but|so|because|since|although|though|whereas)\b
    |\b(?:and|as|that's why) (?={_NEW_SUBJECT})|(?<=[^\x00-\x7f]):|但是?|所以|因此|因为|不过|而且|并且
    """
)
_NEGATION = pattern(
    r"""
    n't\b(?! worry)|\b(?:not(?! only| to worry)|never|cannot|nothing|none|neither|nor|nobody|yet to|unable
    |no(?! (?:problem|worries|doubt))|without|instead of|rather than)\b|[未没]|不(?![过错用])|无法|并非
    """
)
_CONDITION = r"""
    \b(?:if|once|when|whenever|after|until|till|unless|whether|before|as soon as|as long as|provided|upon
    |in case
    |on approval)\b|如果|[若待等]\b(?![处发])|一旦|是否|只有|只要|假如|[^最然稍售]后|之前"""
_NONE_FOLLOWS = pattern(r"^: (?:no|none|nothing|not yet|[$€£¥]0(?:\.00)?(?![.\d]\d))\b")
_CONDITIONAL = pattern(_CONDITION)
_LEADING_CONDITION = pattern(
    rf"""
    {_CONDITION}|^\W*(?:click|press|hit|approve|confirm)\b|点击
    |\b(?:per|under|according to) (?:\S+ ){{0,3}}(?:policy|rules)\b
    """
)
_MODAL = pattern(
    r"""
    'll\b|'d\b|\b(?:will|would|can|could|may|might|should|shall|must|won't|to be|to get|to have|going to
    |wants?|wanted|needs?|like|expected|due|scheduled|requires?|ask(?:s|ed|ing)?|let me|sure|tell|check)\b
    |[将会可能想请才]|需要|必须|预计|要求|希望|要不要
    """
)
_CONFIRMS = pattern(
    r"""
    \b(?:can|could) (?:now )?(?:confirm|see)|you'll be \w+ to|^\W*sure\b|\b(?:as|like) \w+ (?:asked|wanted)
    |\b(?:asked|wanted)(?=.* has been $)|\bshould (?:now|already)|按.{0,4}要求
    """
)
_REPORTS = pattern(
    r"""
    \b(?:you|she|he|they|customer|carrier|colleague|e-?mail|message|note|person_\d+\])(?:'ve| \w+)?\s
    (?:says?|said|mention(?:s|ed)?|wrote|writes|reports?|reported|claims?|claimed|thinks?|believes?|told)\b
    |(?:客户|顾客|[您你她他])(?:说|反映|表示|提到|称)
    """
)
_ATTRIBUTES = pattern(r"according to (?:you|her|him|the customer)\b")
_ASKS = pattern(r"^\W*(?:do|does|did|is|are|was|were|has|have|shall|should|would|which|what|want)\b(?!')")
_PAST = pattern(r"\b(?:has|have|had|was|were|been|already|just|I|we)\b|'ve\b|已")
_GENERAL_SUBJECT = pattern(
    r"""
    ^\W*(?:(?:our|all|most|\w+ed) )?(?:orders|items|refunds|returns|exchanges|gifts|goods|parcels|products
    |changes
    |replacements|cancellations|customers)\b(?! \#)
    |\b(?:only|usually|normally|typically|generally|always|any|every|anything|policy)\b
    |^\W*an? (?!.*(?:[$€£#]|now|its way|\bis $))
    """
)
_DESCRIBES = pattern(r"\b(?:orders?|items?|goods|ones?|anything|those|a card) (?:that|which)\b[^,]{0,30}$")
_CHINESE_CONDITION_AFTER = pattern(r"^[^,]{0,6}?(?:(?<![最然稍售])后|之前|时(?!间)|的话)|^(?:状态)?的")


@dataclass(frozen=True)
class Mention:
    """Some words of a sentence, with their clause."""

    sentence: Sentence
    start: int
    end: int

    @property
    def words(self) -> str:
        return self.sentence.text[self.start : self.end]

    @cached_property
    def lead(self) -> str:
        """The clause up to the words."""
        reach = self.sentence.before(self.start)
        # With the words themselves, as a break depends on what follows it.
        breaks = _BREAK.finditer(reach + self.sentence.after(self.start)[:20])
        return reach[max((each.end() for each in breaks if each.end() <= len(reach)), default=0) :]

    @cached_property
    def tail(self) -> str:
        """The clause after the words."""
        reach = self.sentence.after(self.end)
        return reach[: found.start()] if (found := _BREAK.search(reach)) else reach

    @property
    def clause(self) -> str:
        return self.lead + self.words + self.tail

    @cached_property
    def is_question(self) -> bool:
        rest = self.sentence.after(self.end)
        if not self.sentence.text.endswith(("?", "吗", "吗。")):
            return False
        return rest == self.tail or bool(_ASKS.match(self.sentence.text))

    @property
    def is_denied(self) -> bool:
        return bool(_NEGATION.search(self.lead) or _NONE_FOLLOWS.match(self.sentence.after(self.end)))

    @cached_property
    def mood(self) -> Mood:
        lead = _CONFIRMS.sub("", self.lead)
        if _REPORTS.search(lead) or _ATTRIBUTES.match(self.sentence.text):
            return Mood.REPORTED
        if self.is_question or _MODAL.search(lead) or _CONDITIONAL.search(lead) or _DESCRIBES.search(lead):
            return Mood.OPEN
        if _CHINESE_CONDITION_AFTER.search(self.tail):
            return Mood.OPEN
        if not _PAST.search(lead + self.words) and self._is_rule_or_consequence():
            return Mood.OPEN
        return Mood.DENIED if self.is_denied else Mood.STATED

    def _is_rule_or_consequence(self) -> bool:
        """In the present tense: "Once you approve, it is cancelled", "Gifts are refunded as credit"."""
        return bool(
            _LEADING_CONDITION.search(self.sentence.before(self.start))
            or _CONDITIONAL.search(self.tail)
            or _GENERAL_SUBJECT.search(self.lead + ("…" if self.tail.strip(" .!") else ""))
        )
