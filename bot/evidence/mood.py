"""Whether words are plainly stated. In doubt they are not, as code's line under the reply has the facts."""

from dataclasses import dataclass
from functools import cached_property

from bot.evidence.prose import Sentence
from bot.evidence.text import pattern

_BREAK = pattern(r",(?!\d| (?:\w+,? )?n?or )|[;()—|]|\s[-–]\s|\b(?:but|so|because)\b|但是?|所以|因为|不过")
_NEGATION = pattern(
    r"""
    n't\b|\b(?:not|never|cannot|nothing|none|neither|nor|nobody|unable|no|without|instead of|rather than)\b
    |[未没]|不(?![过错用])|无法|并非
    """
)
# These govern the rest of their sentence.
_CONDITION_OR_REPORT = pattern(
    r"""
    \b(?:if|once|when|whenever|after|until|unless|whether|before|as soon as|upon|click\w*|approv(?:e|ing|al)
    |says?|said|mention(?:s|ed)|wrote|writes|reports?|reported|claims?|claimed|thinks?|believes?|told
    |according|policy|rules?|either)\b|如果|[若待]|一旦|是否|只有|只要|[^最然稍售]后|说|反映|表示|称
    """
)
_CONDITION_AFTER = pattern(r"\b(?:if|once|when|unless|until|as soon as)\b|(?<![最然稍售])后|时(?!间)|的话")
_MODAL = pattern(
    r"""
    'll\b|'d\b|\b(?:will|would|can(?! confirm)|could|may|might|should|must|wants?|needs?|ask\w*|check|only
    |which|to be|(?<=\w )that(?= $))\b|[将会可能想请才]|需要|必须|预计
    """
)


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
        return _BREAK.split(self.sentence.before(self.start))[-1]

    @cached_property
    def tail(self) -> str:
        """The clause after the words."""
        return _BREAK.split(self.sentence.after(self.end))[0]

    @property
    def clause(self) -> str:
        return self.lead + self.words + self.tail

    @property
    def is_question(self) -> bool:
        return self.tail.rstrip("。").endswith(("?", "吗"))

    @property
    def is_denied(self) -> bool:
        return bool(_NEGATION.search(self.lead + self.words))

    @property
    def is_stated(self) -> bool:
        return not (
            self.is_question
            or self.is_denied
            or _MODAL.search(self.lead)
            or _CONDITION_OR_REPORT.search(self.sentence.before(self.start))
            or _CONDITION_AFTER.search(self.tail)
        )
