"""National ids, passports and driving licences."""

from collections.abc import Iterator

from bot.privacy.detection.recognizers.base import Range, Recognizer
from bot.privacy.detection.text import END, START, before, digits, pattern

_BY_SHAPE = pattern(rf"""{START} (?<![\d+\#]-) (?<![+\#]) (?:
      (?<!\d[ ]) \d{{3}} ([ -]) \d\d \1 \d{{4}}                             # US social security number
    | [a-ceghj-pr-tw-z]{{2}} (?:[ -]?\d\d){{3}} [ -]? [a-d]                 # UK national insurance number
    | [a-z9]{{5}} \d [0156]\d [0-3]\d \d [a-z9]{{2}} \d [a-z]{{2}}          # UK driving licence
    | \d{{3}}\.\d{{3}}\.\d{{3}}-\d\d                                       # Brazilian CPF
    | [1-8]\d{{5}} [ -]? (?:19|20)\d\d [ -]? (?:0\d|1[0-2]) [0-3]\d [ -]? \d{{3}}[\dx]  # Chinese resident id
) {END} (?!-\d)""")
_OTHER_NUMBER = pattern(r"(?: \b(?:order|tracking|sku|item|model|phone|tel) | 单号 | 订单 ) [ :\#]{0,3} $")

_DOCUMENT = pattern(rf"""
      {START} (?: ssn | ss\# | social (?:[ ]security)? (?![ ]media) | itin | tax[ ]?(?:id|number) | passport
        | national[ ](?:id|insurance|identity) | nino | ni (?=[ ](?:number|no))
        | nhs | dni | (?-i:NIE) | nif | bsn | pesel | cpf | cpr | curp | codice[ ]fiscale | personnummer
        | fødselsnummer | henkilötunnus | kennitala | pasaporte | passeport | passaporte? | паспорт\w? | снилс
        | (?:driver'?s?'?|driving)[ ]licen[cs]e | licen[cs]e (?=[ ](?:number|no)) | dl
        | (?:id|identity)[ ]card | (?:government|personal|state|his|her|my)[ ]id
      ) {END}
    | マイナンバー | 주민등록번호 | 身份证 | 证件 | 护照 | 驾照 | 驾驶证 | 通行证 | 社保
""")
_DOCUMENT_NUMBER = pattern(rf"""{START} (?<!\#) (?:
      [a-z]{{2}} (?:[ ]\d\d){{3}} [ ][a-d]
    | [a-z]{{0,5}} \d [a-z0-9]{{0,19}} (?: [.-][a-z0-9]{{1,8}} | [ ]\d{{2,8}}x? ){{0,4}}
) {END}""")
_ANOTHER_SUBJECT = pattern(
    r"\b(?:order|item|tracking|sku|phone|call|holder|wallet|cover|case)\b | 订单 | 单号 | 电话"
)
REACH = 40


class NationalIdRecognizer(Recognizer):
    entity = "NATIONAL_ID"

    def find(self, text: str) -> Iterator[Range]:
        for match in _BY_SHAPE.finditer(text):
            if not _OTHER_NUMBER.search(before(text, match.start(), 12)):
                yield match.span()
        for document in _DOCUMENT.finditer(text):
            for number in _DOCUMENT_NUMBER.finditer(text, document.end(), document.end() + 2 * REACH):
                between = text[document.end() : number.start()]
                if len(between) > REACH or _ANOTHER_SUBJECT.search(between):
                    break
                if len(digits(number[0])) >= 5:
                    yield number.span()
                    break
