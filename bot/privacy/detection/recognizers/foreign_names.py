"""Names in text that is not English: word frequencies pick the runs of words, and the model weighs them."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from anyascii import anyascii

from bot.privacy.detection.languages import Stretch
from bot.privacy.detection.lexicon import Lexicon, fold
from bot.privacy.detection.ner import NameModel, Reading
from bot.privacy.detection.recognizers.address_words import NAME_PARTICLES
from bot.privacy.detection.recognizers.base import Range
from bot.privacy.detection.text import END, LETTER, MASK, START, pattern
from bot.privacy.detection.words import COMPANIES

_TOKEN = pattern(rf"""
      (?:https?://|www\.)[^\s|>]+ | :[a-z_+-]{{2,30}}: | {MASK}+ | \n\s*
    | (?-i: [a-z]{{1,5}}' | [DLJ]'(?=[a-zé]) )
    | (?P<word> {LETTER}++ (?:['-]{LETTER}++){{0,3}}+ ) (?!-?\d|_\w) | [a-z\d][a-z\d_-]* | [^\s*_~`>]
""")
_ANNOUNCING = pattern(rf"""{START} (?:
      (?P<title> (?: sra?|srta|dra?|mme|mlle|sig|sig\.ra|dhr|mevr|mw|hr|mrs?|ms|г-н|г-жа ) \.?
        | se[ñn]h?or(?:a|ita)? | doña | dona | monsieur | madame | signor[ae]? | herrn? | frau | meneer | heer
        | mevrouw | pan(?:i|ią|a|u|em|ie)? | fru | господин\w? | госпож\w )
    | me[ ]llamo | se[ ]llama | appelle | hei(?:ß|ss)[et] | chiam[oa] | chamo(?:-me)? | heet | nazywam?[ ]się
    | heter | hedder | heiti | nimeni(?:[ ]on)? | зовут
    | (?: nombre|nom|name|nome|naam|nazwisko|imię|namn|navn|имя|фио )
        (?: [ ](?:es|est|ist|è|é|is|to|är|er|de|di) | [ ]?: )
) {END} [ ]?""")
_LINE_END = pattern(r'[ .!"»]{0,3} (?:\n|$)')
_GERMAN_ARTICLES = {"das", "den", "des"}
_INFLECTING = ("pl", "cs", "ru", "uk", "fi", "is")
_STEM_ENDINGS = ("", "a", "i", "y", "а", "я", "и", "ь", "ии")
_SEEN, _COMMON, _RARE, _VERY_COMMON = 28, 35, 43, 55
MAX_RUN = 12


@dataclass(slots=True)
class _Word:
    text: str
    start: int
    end: int
    starts_sentence: bool
    is_announced: bool
    stands_alone: bool
    is_alphabetic: bool = False
    frequency: int = 0
    is_given: bool = False
    is_family: bool = False
    is_town: bool = False
    is_cased: bool = False
    is_ordinary: bool = True

    @property
    def is_listed(self) -> bool:
        return self.is_given or self.is_family

    @property
    def is_capitalised(self) -> bool:
        return self.is_alphabetic and self.text[0].isupper()

    @property
    def is_plain_name(self) -> bool:
        return self.is_listed and not self.is_ordinary

    @property
    def is_plain_given(self) -> bool:
        return self.is_given and not self.is_ordinary and len(self.text) > 2


class ForeignNames:
    def __init__(self, lexicon: Lexicon, model: NameModel) -> None:
        self._lexicon = lexicon
        self._model = model

    def find(self, text: str, stretch: Stretch) -> Iterator[Range]:
        words = self._split(text, stretch)
        read: dict[tuple[str, ...], list[Reading]] = {}
        particles = NAME_PARTICLES - _GERMAN_ARTICLES if stretch.language == "de" else NAME_PARTICLES
        for start, stop in _runs(words, particles):
            run = words[start:stop]
            if not any(word.is_announced or not word.is_ordinary or word.is_given for word in run):
                continue
            if (written := tuple(word.text for word in run)) not in read:
                read[written] = self._read(run)
            name = _name_within(list(zip(run, read[written], strict=True)), stretch.language)
            if name:
                yield name[0].start, name[-1].end

    def _read(self, run: list[_Word]) -> list[Reading]:
        """The model knows English newspapers, so it gets their letters and capitals, and no context."""
        written = [anyascii(word.text) for word in run]
        shown = [
            each if each in NAME_PARTICLES or not (each.islower() or each.isupper()) else each.title()
            for each in written
        ]
        return self._model.read(["with", *shown, "."])[1:-1]

    def _split(self, text: str, stretch: Stretch) -> list[_Word]:
        announced = {cue.end() for cue in _ANNOUNCING.finditer(text, max(0, stretch.start - 20), stretch.end)}
        words: list[_Word] = []
        for token in _TOKEN.finditer(text, stretch.start, stretch.end):
            is_announced = token.start() in announced
            starts = not is_announced and (not words or words[-1].text[0] in '.!?¿¡:"“„«\n•-')
            is_set_off = bool(words) and words[-1].text[0] in ",.!?-\n"
            stands_alone = is_set_off and bool(_LINE_END.match(text, token.end()))
            word = _Word(token[0][:60], *token.span(), starts, is_announced, stands_alone)
            is_title = (cue := _ANNOUNCING.match(text, token.start())) and cue["title"]
            if token["word"] and not is_title and fold(word.text) not in COMPANIES:
                self._look_up(word, stretch.language)
            words.append(word)
        return words

    def _look_up(self, word: _Word, language: str) -> None:
        key, table = fold(word.text), self._lexicon.table
        row = table.row(key)
        word.is_alphabetic, word.frequency, word.is_town = True, row.get(language, 0), "town" in row
        forms = [row, table.row(fold(anyascii(word.text))), table.row(key.partition("-")[0])]
        if language in _INFLECTING and word.is_capitalised:
            stems = (key[:-cut] for cut in (1, 2) if len(key) - cut > 2)
            forms += [table.row(stem + ending) for stem in stems for ending in _STEM_ENDINGS]
        word.is_given, word.is_family = (any(kind in form for form in forms) for kind in ("given", "family"))
        word.is_cased = row.get("title", 0) > row.get("lower", 0)
        capital_tells = word.is_capitalised and not word.starts_sentence and language != "de"
        is_mostly_lower = word.frequency >= _COMMON and row.get("lower", 0) > row.get("title", 0)
        if "given" in row or "family" in row:
            is_a_thing = not word.is_capitalised and key in self._lexicon.ordinary and "lower" in row
            word.is_ordinary = is_mostly_lower or (is_a_thing and row.get("title", 0) < row["lower"] + 12)
        elif capital_tells:
            # A name is about as frequent in English; a word of this language is not.
            is_native = (
                word.frequency >= max(_COMMON + 3, row.get("en", 0) + 15)
                and not (word.is_given and language in _INFLECTING)
                and key.isascii()
            )
            word.is_ordinary = is_mostly_lower or (not word.is_cased and is_native)
        else:
            word.is_ordinary = word.frequency >= (_COMMON if word.is_capitalised else _SEEN)


def _runs(words: list[_Word], particles: frozenset[str]) -> Iterator[Range]:
    """Words in a row that could make a name: with capitals or, in lower case, not ordinary."""
    position = 0
    while position < len(words):
        start, word = position, words[position]
        position += 1
        is_unusual = word.is_announced and word.is_alphabetic and (word.is_given or not word.is_ordinary)
        before_surname = word.is_given and position < len(words) and words[position].is_plain_name
        is_in_lower_case = (word.frequency < _VERY_COMMON or word.is_cased) and (
            is_unusual or (word.is_given and not word.is_ordinary) or before_surname
        )
        is_before_capital = position < len(words) and words[position].is_capitalised
        if not (word.is_capitalised or (is_in_lower_case and not is_before_capital)):
            continue
        for later, following in enumerate(words[position : start + MAX_RUN], position):
            is_initials_stop = following.text == "." and len(words[later - 1].text) == 1
            is_surname = not following.is_ordinary or (following.is_family and following.frequency < 50)
            if following.is_capitalised if word.is_capitalised else is_surname:
                position = later + 1
            elif not is_initials_stop and anyascii(following.text) not in particles:
                break
        yield start, position


def _name_within(run: list[tuple[_Word, Reading]], language: str) -> list[_Word]:
    # In German, as at the start of a sentence, a capital says nothing.
    start = next((n for n in range(len(run)) if _opens_a_name(run[n:], language == "de")), len(run))
    ends_another_name = start > run[0][0].starts_sentence and language != "de"
    run = run[start:]
    while run and run[-1][0].is_ordinary and not run[-1][0].is_listed and run[-1][1].person < 0.5:
        run.pop()
    parts = [
        (word, reading) for word, reading in run if word.is_alphabetic and word.text not in NAME_PARTICLES
    ]
    if not parts:
        return []
    first, last = parts[0][0], parts[-1][0]
    person = fmean(reading.person for _, reading in parts)
    if len(parts) > 1:
        are_rare = all(not word.is_ordinary and word.frequency < _RARE for word, _ in parts)
        score = (
            person
            + (0.5 if first.is_plain_given else 0.1 if first.is_given else 0)
            + 0.2 * last.is_family
            + 0.3
            * (are_rare and not first.is_town and language in ("ru", "uk"))  # hard to read in Latin letters
            - 0.3 * fmean(reading.place for _, reading in parts)
            - 0.3 * ends_another_name
        )
        is_plain = first.is_plain_given and not first.is_town and are_rare and first.is_capitalised
        is_all_ordinary = not first.is_given and all(word.is_ordinary or word.is_town for word, _ in parts)
        is_name = (
            is_plain or (len(first.text) == 1 and last.is_family) or (score > 0.55 and not is_all_ordinary)
        )
    elif first.stands_alone and first.is_plain_given and first.is_capitalised:
        is_name = True  # a signature
    else:
        stands_out = first.is_capitalised and not first.starts_sentence and language != "de"
        is_plausible = first.is_plain_given or (
            first.is_plain_name and first.frequency < _RARE and stands_out
        )
        is_name = is_plausible and (stands_out or first.is_cased) and person > (0.8 if first.is_town else 0.3)
    return [word for word, _ in run] if is_name or first.is_announced else []


def _opens_a_name(run: list[tuple[_Word, Reading]], nouns_have_capitals: bool) -> bool:
    (word, reading), rest = run[0], [word for word, _ in run[1:]]
    if word.is_announced:
        return word.is_listed or not word.is_ordinary or (word.is_capitalised and word.frequency < _RARE)
    if len(word.text) == 1:
        return word.is_alphabetic and bool(rest) and rest[0].text == "."
    if (word.frequency >= _VERY_COMMON and word.is_ordinary) or word.text in NAME_PARTICLES:
        return False
    if not (word.starts_sentence or nouns_have_capitals):
        return word.is_given or not word.is_ordinary or reading.person > 0.5
    is_before_a_full_name = len(rest) > 1 and (rest[0].is_given or (rest[1].is_given and not word.is_listed))
    if word.is_given:
        return not word.is_ordinary or (reading.person > 0.5 and bool(rest) and not is_before_a_full_name)
    return not word.is_ordinary and reading.person > 0.8 and not is_before_a_full_name
