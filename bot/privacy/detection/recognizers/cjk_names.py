"""Japanese and Korean names: a listed surname, and a given name or a form of address that bears it out."""

import re
from collections.abc import Iterator

from bot.privacy.detection.lexicon import Lexicon, fold
from bot.privacy.detection.recognizers.base import Range, Recognizer
from bot.privacy.detection.text import HAN, MASK, before

_KANJI, _KATAKANA = f"[{HAN}々ヶ]", "[ァ-ヺー]"
_JAPANESE_RUN = re.compile(
    rf"{_KANJI}{{1,12}}(?: {_KANJI}{{1,4}}(?!{_KANJI}))?"
    rf"|{_KATAKANA}{{2,12}}(?:[・= ]{_KATAKANA}{{2,12}}){{0,3}}"
)
_HONORIFIC = re.compile(" ?(?:様(?![子々])|さま|さん|氏(?!名)|殿|くん|ちゃん|と申し|といいます|と言います)")
_GIVEN_IN_KANA = re.compile(
    rf" ?(?:[ぁ-ゖ]{{2,4}}?|{_KATAKANA}{{2,5}})(?={_HONORIFIC.pattern}|です|[\s、。,]|$)"
)
_IN_HIRAGANA = re.compile(r"(?<!\w)[ぁ-ゖ]{2,6}(?=さん|様|と申し)")
_KIN = re.compile("^(?:お[かとばじねにきく]|みな|たく|こども)|たく$|みな$")
_LABELLED = re.compile(
    "(?:名前|氏名|宛名|名義人?|受取人|이름|성함|성명|수령인|예금주|받는 ?(?:분|사람))[はを은는: ]{1,3}$"
)

_HANGUL_WORD = re.compile("(?<![가-힣])[가-힣]++(?=( [가-힣]+)?)")
_AFTER_A_KOREAN_NAME = re.compile(
    "(?P<sure> ?(?:고객님|님|씨)|입니다|이?라고|이에요|예요|인데|이고|이며)"
    "|(?:[이가은는을를의과와도]|이[가는랑]|에게|한테|께서?|으?로)?(?![가-힣])"
)
_COMMONEST_KOREAN_SURNAMES = (
    "김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민"
)
_VERB_ENDINGS = tuple("요다죠까네")
_ORDINARY = 36


class JapaneseKoreanNameRecognizer(Recognizer):
    entity = "PERSON"

    def __init__(self, lexicon: Lexicon) -> None:
        self._table = lexicon.table
        super().__init__()

    def find(self, text: str) -> Iterator[Range]:
        if text.isascii():
            return
        for run in _JAPANESE_RUN.finditer(text):
            names = (self._japanese(text, start, run.end()) for start in range(*run.span()))
            if name := next(filter(None, names), None):
                yield name
        yield from (kana.span() for kana in _IN_HIRAGANA.finditer(text) if not _KIN.search(kana[0]))
        for word in _HANGUL_WORD.finditer(text):
            if end := self._korean_end(text, word.start()):
                yield word.start(), end

    def _is(self, kind: str, word: str) -> bool:
        return kind in self._table.row(fold(word))

    def _frequency(self, language: str, word: str) -> int:
        return self._table.row(fold(word)).get(language, 0)

    def _japanese(self, text: str, start: int, end: int) -> Range | None:
        """A name from `start`, within one run of kanji or of katakana."""
        written = re.split("様|殿|氏(?!名)|宛", text[start:end])[0]
        end = start + len(written)
        is_addressed = _HONORIFIC.match(text, end) or _LABELLED.search(before(text, start, 10))
        opens_run = not re.match(f"{_KANJI}|{_KATAKANA}|・", before(text, start, 1))
        if re.match(_KATAKANA, written):
            first, *rest = re.split("[・= ]", written)
            is_unusual = any(self._frequency("ja", part) < _ORDINARY for part in (first, *rest))
            is_name = (is_addressed and (is_unusual or rest)) or (rest and self._is("given", first))
            return (start, end) if opens_run and is_name else None
        has_kana = re.search("[ぁ-ヺ]", text[max(0, start - 20) : end + 20])
        for cut in (3, 2, 1):
            family, given = written[:cut], written[cut:].strip()
            if len(family) < cut or len(given) > 3 or not self._is("family", family):
                continue
            if not given and cut > 1 and (kana := _GIVEN_IN_KANA.match(text, end)):
                is_particle = kana[0].strip().startswith(tuple("のはがをにでとへ")) and not self._is(
                    "given", kana[0].strip()
                )
                if not (is_addressed or is_particle) and (
                    _HONORIFIC.match(text, kana.end()) or self._is("given", kana[0].strip())
                ):
                    return start, kana.end()
            is_signature = before(text, start, 1) in "。\n" and text[end : end + 1] in "\n" and has_kana
            if is_signature and cut > 1 and not given and self._frequency("ja", family) < 48:
                return start, end
            if (
                is_addressed
                and (cut > 1 or (opens_run and (given or family not in "奥王神客皆")))
                and (given or self._frequency("ja", family) < 53)
            ):
                return start, end
            is_introduced = text.startswith("です", end) or MASK in text[end : end + 2]
            is_a_word = self._frequency("ja", given) >= 50 or self._frequency("ja", family) >= 50
            if (
                cut > 1
                and given
                and not is_a_word
                and (has_kana or opens_run)
                and (
                    self._is("given", given)
                    or (has_kana and opens_run and (is_introduced or given[-1] in "子郎美太介也奈"))
                )
            ):
                return start, end
        is_unusual = all(self._frequency("ja", part) < 42 for part in (written, written[:2], written[-2:]))
        return (
            (start, end)
            if is_addressed and has_kana and opens_run and 1 < len(written) < 7 and is_unusual
            else None
        )

    def _korean_end(self, text: str, start: int) -> int | None:
        is_labelled = _LABELLED.search(before(text, start, 10))
        for surname, length in ((1, 3), (2, 4), (1, 4), (1, 2), (1, 1)):
            name = text[start : start + length]
            given, after = name[surname:].strip(), _AFTER_A_KOREAN_NAME.match(text, start + length)
            if not after or not re.fullmatch("[가-힣]{1,2}? ?[가-힣]{0,2}", name) or name[-1] in " 님씨":
                continue
            is_addressed = bool(after["sure"] and re.search("님|씨", after["sure"]))
            is_listed = len(given) == 2 and self._is("given", given)
            if length == 2 and is_addressed and self._is("given", name) and self._frequency("ko", name) < 45:
                return start + length
            if not self._is("family", name[:surname]) or len(given) > 2 or self._frequency("ko", name) >= 42:
                continue
            is_a_word = self._frequency("ko", name[:2]) >= _ORDINARY or self._frequency("ko", given) >= 45
            stands_alone = not re.search("[가-힣]", before(text, start, 2) + text[start + length :][:2])
            is_usual = name[0] in _COMMONEST_KOREAN_SURNAMES or surname == 2
            if " " in name and not (is_listed and (is_labelled or after["sure"])):
                continue
            if (
                (is_labelled and given)
                or (
                    is_usual
                    and len(given) == 2
                    and stands_alone
                    and not is_a_word
                    and not name.endswith(_VERB_ENDINGS)
                )
                or (
                    is_listed
                    and (after["sure"] or (is_usual and not (is_a_word and name[-1] in "은이도의서지")))
                )
                or (is_usual and len(given) == 2 and (is_addressed or (after["sure"] and not is_a_word)))
            ):
                return start + length
        return None
