"""Decides, from a word and its neighbours, whether a name starts there and how far it reaches."""

from bot.privacy.detection.recognizers.address_words import NAME_PARTICLES
from bot.privacy.detection.recognizers.name_words import Cue, Word
from bot.privacy.detection.text import MASK
from bot.privacy.detection.words import (
    ABOUT_A_NAME,
    AFTER_A_COMMAND,
    AT_AN_EMPLOYER,
    BELONGINGS,
    COLOURS,
    COMPANIES,
    DETERMINERS,
    GOODS,
    ORGANISATION_WORDS,
    PLACE_PREPOSITIONS,
    PRODUCT_ATTRIBUTES,
    ROLES,
    WHAT_PEOPLE_DO,
)

MAX_NAME_WORDS = 6
_NOTHING = Word("\n", 0, 0, "\n", starts_sentence=False, cue=Cue.NONE)


class Passage:
    """A text's words, with the questions that are asked of them. Positions count words."""

    def __init__(self, text: str, words: list[Word]) -> None:
        self.text = text
        self.words = words

    def at(self, position: int) -> Word:
        return self.words[position] if 0 <= position < len(self.words) else _NOTHING

    def is_announced_name(self, position: int) -> bool:
        """Whether the words before leave no doubt, so that the model need not be asked."""
        word = self.at(position)
        if word.cue < Cue.NAMED or not word.is_alphabetic:
            return False
        if self._is_initial(position):
            return word.key not in "ai" and self._name_end(position) > position
        if not word.can_be_name:
            return word.cue is Cue.TITLED and word.stands_out and word.is_family_name
        if word.cue is Cue.TITLED:
            if self.at(position - 1).key in ("miss", "sir") and word.text.islower():
                return word.is_usually_name
            return not word.is_ordinary or word.is_listed_name or word.is_capitalised
        is_plausible = word.is_given_name or (word.is_family_name and self._ends_phrase(position))
        if word.is_ordinary and word.text.islower() and not word.is_usually_name:
            is_plausible = word.is_given_name and self.at(position - 1).key != "name"
        following = self._next(position)
        if self.at(position - 1).key == "is" and self._ends_phrase(position) and word.key not in ABOUT_A_NAME:
            is_plausible |= word.stands_out or (word.is_rare and self.at(position - 3).key == "last")
        is_before_surname = (
            following.can_be_name and not following.is_ordinary and word.key not in ABOUT_A_NAME
        )
        is_two_capitals = word.stands_out and following.stands_out and self.at(position - 1).text != ":"
        is_plausible = is_plausible or is_before_surname or is_two_capitals or self._is_first_of_two(position)
        return not word.is_ordinary or is_plausible

    def is_plain_full_name(self, position: int) -> bool:
        """Two capitalised names and no hint of a place. It is the commonest case, and needs no model."""
        earlier, word, following = self.at(position - 1), self.at(position), self._next(position)
        is_paired = word.is_capitalised and word.is_usually_name and self._is_first_of_two(position)
        if not is_paired or earlier.key in PLACE_PREPOSITIONS:
            return False
        is_all_of_it = (
            not (earlier.can_be_name and earlier.is_capitalised)
            and not self._next(position + 1).is_capitalised
        )
        return is_all_of_it and (
            following.is_unknown or (following.is_usually_name and not word.is_well_known_place)
        )

    def is_worth_reading(self, position: int) -> bool:
        word = self.at(position)
        is_attribute = self.at(position - 1).text == ":" and self.at(position - 2).key in PRODUCT_ATTRIBUTES
        if not word.can_be_name or is_attribute or word.key in ROLES:
            return False
        if word.is_calendar_word:
            is_addressed = self.at(position - 1).key in ("ask", "tell", "ping", "hi", "dear")
            has_support = is_addressed or self._is_first_of_two(position) or self._is_acting(position)
            return word.is_given_name and has_support
        if word.is_unknown or word.is_usually_name:
            return True
        if word.is_misspelling:
            return self._stands_alone(position) or self.at(position + 1).is_unknown
        if word.is_rare and word.is_capitalised and self._is_acting(position):
            return True
        if word.is_given_name and (self._is_first_of_two(position) or self._is_acting(position)):
            return True
        is_label = word.is_capitalised and word.is_given_name and self.at(position + 1).text in (":", ",")
        return is_label or (word.is_listed_name and word.stands_out)

    def is_name(self, position: int) -> bool:
        """For a word that is worth reading, once the model has read it."""
        word, following = self.at(position), self._next(position)
        earlier = self.at(position - 1).key
        if word.is_nationality and not (self._is_first_of_two(position) or self._is_acting(position)):
            return word.is_given_name and self._stands_alone(position)
        if (
            self._is_initial(position + 1)
            and (word.as_place < 0.8 or word.is_given_name)
            and self._name_end(position + 1) > position + 1
            and following.key not in "ai"
        ):
            return True
        if earlier == "in" and word.as_place > 0.9:
            return False
        if self._is_first_of_two(position):
            if following.is_unknown:
                return word.as_place < 0.8 or earlier not in PLACE_PREPOSITIONS or following.is_family_name
            if word.is_unknown:
                return min(word.as_place, following.as_place) < 0.8
            if self._stands_alone(position) and word.is_usually_name:
                return True
        if word.is_ordinary:
            return self._is_ordinary_word_as_name(position)
        if (
            word.text.isupper()
            and len(word.key) <= 4
            and not (word.is_listed_name and self._is_shouted(position))
        ):
            return False  # an abbreviation
        if word.as_person > 0.5:
            return word.is_listed_name or len(word.key) > 3 or word.is_capitalised or following.is_unknown
        if earlier in PLACE_PREPOSITIONS and word.as_place > 0.5:
            return False
        is_placelike = word.is_well_known_place or (word.is_proper_noun and not word.is_given_name)
        if is_placelike and word.as_place > 0.5 and not self._is_acting(position):
            return word.is_given_name and self._stands_alone(position)
        if self._stands_alone(position):
            return not word.is_misspelling and (word.is_listed_name or not word.is_proper_noun)
        is_acting = self._is_acting(position) and (word.is_family_name or not word.is_proper_noun)
        is_owner = earlier == "the" and following.key in BELONGINGS and not word.is_well_known_place
        if word.is_given_name or is_acting or (is_owner and word.stands_out) or earlier == "under":
            return len(word.key) > 2 or bool(word.cue)
        if word.is_family_name and not word.is_proper_noun:
            return True
        if following.is_unknown and len(following.key) > 2 and not word.is_proper_noun:
            return bool(word.cue) or following.is_family_name or word.as_person + following.as_person > 0.2
        if word.stands_out and not word.is_proper_noun and word.as_person > 0.3:
            return True
        return bool(word.cue) and word.as_person > 0.15

    def _is_ordinary_word_as_name(self, position: int) -> bool:
        earlier, word, later = self.at(position - 1), self.at(position), self.at(position + 1)
        is_first_of_two = self._is_first_of_two(position)
        if earlier.key in DETERMINERS and not is_first_of_two:
            return False
        if word.starts_sentence and self._next(position).key in AFTER_A_COMMAND:
            return False  # "Mark it as sent"
        if word.key in COLOURS and not (is_first_of_two or self._is_acting(position)):
            return False
        is_tacked_on = word.cue or (earlier.can_be_name and earlier.text.islower())
        if word.is_given_name and word.stands_out and is_tacked_on and later.text[0] in "!?,.\n":
            return True  # "thanks for waiting Destiny!"
        if word.is_usually_name and word.is_given_name:
            if word.is_rare and word.stands_out and word.as_place < 0.5:
                return True
            has_support = word.cue or self._is_acting(position) or self._stands_alone(position)
            is_doubtful = word.text.islower() and not is_first_of_two
            return word.as_person > (0.05 if has_support else 0.9 if is_doubtful else 0.5)
        return word.as_person > (0.5 if word.is_given_name else 0.9)

    def whole_name(self, position: int) -> range:
        first = position
        while position - first < MAX_NAME_WORDS and (earlier := self._name_start(first)) < first:
            first = earlier
        last = position
        while last - first < MAX_NAME_WORDS and (later := self._name_end(last, last - first + 1)) > last:
            last = later
        return range(first, last + 1)

    def is_business(self, name: range) -> bool:
        first, last, following = self.at(name[0]), self.at(name[-1]), self._next(name[-1])
        if any(word.key in ORGANISATION_WORDS and word.text[0].isupper() for word in (last, following)):
            return True
        if first.cue >= Cue.NAMED:
            return False
        lead = self.at(name[0] - 2).key, self.at(name[0] - 1).key
        if len(name) == 1 and lead in AT_AN_EMPLOYER and ("-" in first.key or not first.is_given_name):
            return True
        is_owner = self.at(name[-1] + 1).key == "'s" or following.key in BELONGINGS | WHAT_PEOPLE_DO
        if first.stands_out and not (is_owner or (len(name) > 1 and first.is_given_name)):
            is_a_brand = first.is_brand_like and (lead[1] in DETERMINERS or lead[1] in COMPANIES)
            if is_a_brand or (lead[1] in ("the", "a", "an") and first.as_person < 0.5):
                return True
        if len(name) == 1 and not first.cue and self._is_before_a_model(name[0]):
            return True
        is_known_name = last.is_family_name or (len(name) == 1 and last.is_given_name)
        return following.key in GOODS and not is_known_name

    def _is_before_a_model(self, position: int) -> bool:
        """As in "the Pegasus 40" and "Sony PlayStation"."""
        following = self.at(position + 1)
        if following.is_trade_mark:
            return following.is_capitalised
        if following.key == "'s":
            return self._is_model_number(position + 2) and not self.at(position + 3).is_alphabetic
        return self.at(position - 1).key in DETERMINERS and self._is_model_number(position + 1)

    def _is_model_number(self, position: int) -> bool:
        return self.at(position).text.isdigit() and len(self.at(position).text) <= 3

    def _name_start(self, position: int) -> int:
        """Where the name that holds this word starts, one step further back."""
        word, earlier = self.at(position), position - 1
        if word.cue >= Cue.NAMED or (word.cue and not self.at(earlier).is_listed_name):
            return position
        if self.at(earlier).text == "." and self._is_initial(earlier - 1):
            return earlier - 1
        if not self._is_joined(earlier):
            return position
        previous = self.at(earlier)
        if self._is_initial(earlier) or previous.key in NAME_PARTICLES:
            is_inside = self._is_joined(earlier - 1) and self.at(earlier - 1).is_unknown
            return (
                earlier
                if is_inside or previous.text[0].isupper() or previous.key in ("van", "von")
                else position
            )
        if not previous.can_be_name or previous.key in WHAT_PEOPLE_DO:
            return position
        if previous.is_unknown:
            return earlier if previous.is_capitalised or not word.is_capitalised else position
        if (
            previous.is_capitalised
            and word.is_capitalised
            and previous.as_person > 0.7
            and not previous.is_calendar_word
        ):
            return earlier
        is_plausible = (
            previous.as_person > 0.5 or previous.stands_out or previous.cue or not word.is_given_name
        )
        if previous.is_given_name and is_plausible and previous.is_capitalised == word.is_capitalised:
            return earlier
        is_odd = previous.is_misspelling or (
            previous.is_rare and previous.is_capitalised == word.is_capitalised
        )
        return earlier if is_odd and not word.is_given_name else position

    def _name_end(self, position: int, length: int = 1) -> int:
        """Where the name that holds this word ends, one step further on."""
        word, later = self.at(position), position + 1
        if self._is_initial(position) and self.at(later).text == ".":
            later += 1
            return later if self._is_initial(later) or self._is_surname(later, word, 1) else position
        if not self._is_joined(position):
            return position
        following = self.at(later)
        if self._is_initial(later):
            is_bare_letter = following.text in ("I", "a", "i", "x") and self.at(later + 1).text != "."
            goes_on = self._name_end(later) > later
            if is_bare_letter:
                return (
                    later if following.text == "a" and goes_on and self.at(later + 1).is_unknown else position
                )
            return later if goes_on or (following.text.isupper() and length == 1) else position
        if following.key in NAME_PARTICLES:
            last = later + (self.at(later + 1).key in NAME_PARTICLES)
            surname = self._next(last)
            if surname.is_unknown or surname.is_usually_name or (surname.can_be_name and surname.stands_out):
                return last + 1
        return (
            later if self._is_surname(later, word, 1 if self._is_initial(position) else length) else position
        )

    def _is_surname(self, position: int, previous: Word, length: int) -> bool:
        word = self.at(position)
        if not word.can_be_name:
            is_second = length == 1 and word.stands_out and previous.is_capitalised
            return word.text in ("MD", "PhD", "DDS") or (
                is_second
                and (word.is_family_name or previous.cue >= Cue.NAMED)
                and self._ends_phrase(position)
            )
        if word.is_calendar_word:
            return word.is_family_name and length == 1 and not self.at(position + 1).text[0].isdigit()
        if word.is_listed_name and self._next(position).key in WHAT_PEOPLE_DO:
            return True
        if word.is_unknown or word.key in ("jr", "sr"):
            return not (previous.is_capitalised and word.text.islower()) or length == 1
        if word.key in WHAT_PEOPLE_DO or (self.at(position + 1).text == ":" and not word.is_listed_name):
            return False
        if word.text[0].isupper() and previous.text[0].isupper():
            is_second = length == 1 and not self._next(position).stands_out and word.is_capitalised
            return is_second or word.as_person > 0.5 or (word.is_family_name and length < 3)
        if length > 1 or previous.is_capitalised or previous.cue is Cue.TITLED:
            return word.is_usually_name and word.as_person > 0.5
        if word.is_misspelling or word.is_usually_name:
            return True
        is_last = all(later.text == "." for later in self.words[position + 1 : position + 3])
        is_whole_phrase = previous.cue >= Cue.NAMED or (previous.starts_sentence and is_last)
        return self._ends_phrase(position) and (
            word.is_family_name or word.is_proper_noun or word.is_rare or is_whole_phrase
        )

    def _is_first_of_two(self, position: int) -> bool:
        """A listed first name, then something that could well be a surname, in the same letter case."""
        word, following = self.at(position), self._next(position)
        if not word.is_given_name or not following.can_be_name or following.is_calendar_word:
            return False
        if word.is_capitalised != following.is_capitalised or following.key in WHAT_PEOPLE_DO:
            return False
        if word.is_ordinary and not word.is_usually_name:
            is_surname = following.is_family_name and following.is_usually_name
            if (word.cue or word.stands_out) and following.is_unknown and not following.is_given_name:
                return not following.is_brand_like or following.is_capitalised
            return is_surname and (bool(word.cue) or not following.is_given_name)
        return following.is_unknown or following.is_family_name

    def _is_acting(self, position: int) -> bool:
        last = position + self._next(position).is_unknown
        is_owner = self.at(last + 1).key == "'s" and self.at(last + 2).key in BELONGINGS
        return is_owner or self._next(last).key in WHAT_PEOPLE_DO

    def _stands_alone(self, position: int) -> bool:
        """It is all that its line holds, but for the rest of a name or other personal data."""
        first = position - self._is_joined(position - 1)
        last = position + self._is_joined(position)
        if not all(
            word.is_unknown or word.is_misspelling or word.is_listed_name
            for word in self.words[first : last + 1]
        ):
            return False
        first -= self.at(first - 1).text in ("-", ",", "/", "|")
        last += self.at(last + 1).text in (".", ",", "!", "/", "|", "-")
        return self.at(first - 1).text[0] in f"\n{MASK}" and self.at(last + 1).text[0] in f"\n{MASK}"

    def _is_shouted(self, position: int) -> bool:
        is_among_capitals = self.at(position - 1).text.isupper() or self._next(position).text.isupper()
        return is_among_capitals or self._is_acting(position) or len(self.words) == 1

    def _ends_phrase(self, position: int) -> bool:
        following = self.at(position + 1)
        return not following.can_be_name or following.key in WHAT_PEOPLE_DO or following.key == "order"

    def _is_initial(self, position: int) -> bool:
        word = self.at(position)
        return word.is_alphabetic and len(word.key) == 1

    def _is_joined(self, position: int) -> bool:
        """Whether this word and the next have only a space between them."""
        word, following = self.at(position), self.at(position + 1)
        return (
            word.is_alphabetic
            and following.is_alphabetic
            and self.text[word.end : following.start] in (" ", "  ")
        )

    def _next(self, position: int) -> Word:
        return self.at(position + 1) if self._is_joined(position) else _NOTHING
