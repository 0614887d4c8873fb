"""Dates that the words around them make a date of birth."""

from collections.abc import Iterator

from bot.privacy.detection.recognizers.base import Range, Recognizer
from bot.privacy.detection.text import END, LETTER, START, pattern

_DATE = rf"""(?:
      \d{{1,4}} [-./] \d\d? [-./] \d{{2,4}} | \d{{8}}
    | \d\d? (?:st|nd|rd|th|er|\.)? [ -] (?:(?:of|de)[ ])? {LETTER}{{3,12}} [.,]? [ -] (?:de[ ])? \d{{2,4}}
    | {LETTER}{{3,9}} \.? [ ] \d\d? (?:st|nd|rd|th)? ,? [ ] \d{{4}}
    | \d{{2,4}} [年년] [ ]? \d\d? [月월] [ ]? \d\d? [日일号]?
)"""
_BORN = pattern(rf"""
    (?: {START} (?: d\.?o\.?b | born | birth(?:day|date)? | nacimiento | nac[ií](?:d[oa]|ó)? | naissance
        | née?
          | geb(?:oren|urtsdatum|urtstag|oortedatum)? | nascita | nat[oa] | nasci(?:mento|d[oa])?
          | urodz\w{{1,6}}
          | född | født | f[öø]d(?:else|sels)da\w{{2,3}} | syntymäaika | syntynyt | рождения
          | родил\w{{2,3}} ) {END}
      | 生年月日 | 誕生日 | 出生(?:日期)? | 生日 | 생년월일 | 생일 )
    (?: \W{{1,4}} {LETTER}{{1,4}} ){{0,3}}? [\W_は是为은]{{0,5}} (?P<date>{_DATE}) (?!\d)
""")


class BirthDateRecognizer(Recognizer):
    entity = "BIRTH_DATE"

    def find(self, text: str) -> Iterator[Range]:
        return (match.span("date") for match in _BORN.finditer(text))
