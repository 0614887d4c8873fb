"""Card numbers with their expiry dates and security codes, and IBANs."""

import re
from collections.abc import Iterator

from bot.privacy.detection.recognizers.base import Range, Recognizer
from bot.privacy.detection.text import END, START, before, digits, pattern

_GAP = r"(?: \s{0,2} [-./_—·•] \s{0,2} | \s{1,3} )"
_EXPIRY = r"(?:0?[1-9]|1[0-2]) [ ]?[/.-][ ]? (?:20)?[2-4]\d (?![/.-]?\d)"
_DETAILS_AFTER = pattern(rf"""
    (?: [\s,;|/]{{1,3}} (?: (?:exp\w{{0,7}}|c[vs][vc]2?) [.: ]{{1,3}} )?
        (?: {_EXPIRY} | \d{{3,4}} (?![\d.,/-]?\d|[ ](?!exp)[a-z]) ) ){{1,2}}
""")
_NAMED_DETAIL = pattern(rf"""
      (?: {START} (?: c[vs][vc]2? | ccv | security[ ](?:code|number)
          | (?:digits|code|number)[ ]on[ ]the[ ]back
            | c[oó]digo[ ]de[ ]segur\w+ | cryptogramme | code[ ]de[ ]sécurité | codice[ ]di[ ]sicurezza
            | \w*prüfn\w+ | (?:sicherheits|beveiligings|sikkerheds|sikkerhets|säkerhets)[ck]ode? ) | 安全码
            | セキュリティコード | 보안[ ]?코드 )
      (?: \W{{1,3}} [a-zé]{{1,6}} ){{0,4}}? \D{{0,4}}? (?<!\#) (?P<code>\d{{3,4}}) (?!\d)
    | (?: {START} (?: exp\w{{0,8}} | valid\w{{0,4}} | good[ ]thru | caduc\w+ | venc\w+ | scad\w+ | gültig
        | ablauf\w* | geldig
            | verval\w* | ważn\w+ | giltig | udløb\w* | utløp\w* | срок[ ]действия ) | 有效期 | 有効期限
            | 유효기간 )
      (?: \W{{1,3}} [a-z]{{1,5}} ){{0,3}}? \D{{0,4}}? (?P<expiry> {_EXPIRY} | [a-z]{{3,9}}[ ]20[2-4]\d
          | [01]\d[2-4]\d(?!\d) )
""")
_NOT_A_PAYMENT_CARD = pattern(
    r"\b(?: gift | coupon | voucher | promo\w* | offer | warranty | label | credit(?![ ]card) | window )\b"
)
_CARD = pattern(rf"""
    (?<![\d+]) (?:
          \d{{12,19}}
        | \d{{4}} {_GAP} \d{{6}} {_GAP} \d{{4,5}}
        | \d{{4}} {_GAP} \d{{4}} {_GAP} \d{{4}} {_GAP} \d{{1,4}} (?P<last_group> [ -]\d{{3}} )?
        | \d (?:[ ]\d){{14,15}} | \d\d (?:[ ]\d\d){{7}} | \d{{8}} [ -] \d{{8}}
    ) {END}
""")
_WHAT_A_NUMBER_IS = pattern(rf"""
      (?P<card> {START} (?: cards? | visa | mastercard | amex | maestro | discover | diners | jcb | unionpay
            | debit | credit | cc | pan | tarjeta | cart[ea] | cartão | \w*(?:karte|kaart|kort) | kart[ay]
            | карт\w ) {END}
        | カード | 카드 | 卡号 | [行用张蓄记的]卡 | 账号 )
    | {START} (?: track(?:ing|ed)? | parcel | package | shipment | waybill | awb | label | order | item
        | barcode | ean | upc | isbn | imei | serial | sku | invoice | ref | reference | ticket | return | rma
        | transaction | fedex | ups | usps | dhl | dpd | gls | evri | hermes | post ) {END}
    | 单号 | 订单 | 快递 | 物流 | 包裹 | 条码 | 商品 | 顺丰 | [中圆申]通 | 韵达
""")

_CALLED_A_CARD_AFTER = pattern(r"[ ] (?:is|was) [ ] (?:my|his|her|their|the) [ ] (?:\w{1,8}[ ])? card\b")

_IBAN = pattern(rf"(?:{START}|(?<=iban)) [a-z]{{2}} [ ]? \d\d (?: [ -]? [a-z0-9] ){{11,30}}")
_IBAN_BY_SHAPE = pattern(rf"[a-z]{{2}}\d\d (?: [ -]? (?:[a-z]{{4}})? (?:[ -]?\d){{10,26}} ) {END}")
_IBAN_NAMED = pattern(r"\biban\b")
_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO",
        16: "BE",
        18: "DK FI FK FO GL NL SD",
        19: "MK SI",
        20: "AT BA EE KZ LT LU MN XK",
        21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ OM SO TL",
        24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "LY PT ST",
        26: "IS TR",
        27: "BI DJ FR GR IT MC MR SM",
        28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
        29: "BR EG PS QA UA",
        30: "JO KW MU YE",
        31: "MT SC",
        32: "LC",
        33: "RU",
    }.items()
    for country in countries.split()
}


class CardRecognizer(Recognizer):
    entity = "CARD"

    def find(self, text: str) -> Iterator[Range]:
        for match in _CARD.finditer(text):
            start, end = match.span()
            if match["last_group"] and not _passes_luhn(digits(match[0])):
                end = match.start("last_group")  # a security code, or another number altogether
            if _CALLED_A_CARD_AFTER.match(text, end) or _is_card(text[start:end], before(text, start)):
                yield start, details.end() if (details := _DETAILS_AFTER.match(text, end)) else end
        for detail in _NAMED_DETAIL.finditer(text):
            lead = before(text, detail.start())
            if detail["code"]:
                yield detail.span("code")
            elif not _NOT_A_PAYMENT_CARD.search(lead) and (
                (detail["expiry"][0].isdigit() and not detail["expiry"].isdigit())
                or re.search(r"(?i)card|visa|\d{4}", lead)
            ):
                yield detail.span("expiry")


def _is_card(written: str, lead: str) -> bool:
    number = digits(written)
    cues = list(_WHAT_A_NUMBER_IS.finditer(lead))
    if cues and cues[-1]["card"] and (_passes_luhn(number) or len(lead) - cues[-1].end() < 16):
        return True
    if lead[-1:].isascii() and lead[-1:].isalpha():
        return False  # the digits of a code such as a parcel's
    # One tracking number in ten passes the checksum, so what the number is called comes first.
    if (
        cues
        and not cues[-1]["card"]
        and re.fullmatch(r"(?i)(?:\W|number|no|id|is|为|是)*", lead[cues[-1].end() :])
    ):
        return False
    if cues and not cues[-1]["card"] and len(number) < 16 and not re.match("3[47]", number):
        return False
    if not re.match(r"[2-6]|1800", number):
        return False
    if len(number) < 14:
        return len(number) == 13 and number[0] == "4" and not cues and _passes_luhn(number)
    return _passes_luhn(number) or (len(number) == 16 and written != number)


def _passes_luhn(number: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(number)))
    return sum(value // 10 + value % 10 for value in weighted) % 10 == 0


class IbanCodeRecognizer(Recognizer):
    entity = "IBAN"

    def find(self, text: str) -> Iterator[Range]:
        position = 0
        while match := _IBAN.search(text, position):
            start = match.start()
            end = _checked_end(text, match) or _mistyped_end(text, start)
            if end:
                yield start, end
            position = end or start + 1


def _checked_end(text: str, match: re.Match[str]) -> int | None:
    """The match may run on into the words that follow; the country's format says where it stops."""
    places = [place for place in range(*match.span()) if text[place].isalnum()]
    compact = "".join(text[place] for place in places).upper()
    length = _IBAN_LENGTHS.get(compact[:2], 0)
    if not 0 < length <= len(compact) or not compact.isascii():
        return None
    rotated = compact[4:length] + compact[:4]
    return places[length - 1] + 1 if int("".join(str(int(c, 36)) for c in rotated)) % 97 == 1 else None


def _mistyped_end(text: str, start: int) -> int | None:
    match = _IBAN_BY_SHAPE.match(text, start)
    if not match:
        return None
    fits_country = sum(map(str.isalnum, match[0])) == _IBAN_LENGTHS.get(match[0][:2].upper())
    return match.end() if fits_country or _IBAN_NAMED.search(before(text, start)) else None
