"""Phone numbers: some are plain from their shape, the rest only from the words around them."""

import re
from collections.abc import Iterator

import phonenumbers

from bot.privacy.detection.recognizers.base import Range, Recognizer
from bot.privacy.detection.text import END, MASK, START, before, digits, pattern

_EXTENSION = r"(?: ,?[ ]? (?:x|ext\.?|extension|转) [ ]? \d{1,6} )?"
_GAP = r"(?:[ ]?[-/][ ]?|[ .])"

_INTERNATIONAL = pattern(rf"""
    (?P<number> (?: \(?\+[ ]? | {START}00 ) [1-9]\d{{0,14}} \)?
        (?: {_GAP}? \(\d{{1,4}}\) \d{{0,9}} | {_GAP} \d{{1,11}} ){{0,7}} )
    {_EXTENSION}
""")
_NATIONAL = pattern(rf"""{START} (?<![\#+]) (?<![a-z0-9]-) (?:
      (?:1[ .-]?)? \(\d{{3}}\) [ .-]? \d{{3}} [ .-]? \d{{4}}            # North America
    | (?:1[ .-])? \d{{3}} [ .-] \d{{3}} [ .-] \d{{4}}
    | (?:86[ -]?)? 1[3-9]\d [ -]? \d{{4}} [ -]? \d{{4}}                 # a Chinese mobile
    | \(\d{{2,5}}\) [ -]? \d{{2,4}} (?:[ -]?\d{{2,4}}){{1,2}}           # an area code in brackets
    | 0[1-9] (?:[ .-]\d\d){{4}}                                         # France
    | 0[1-9]\d{{9}} | 0[1-9]\d{{8}} (?<=0[467]\d{{8}})
    | [78] [ -]? \(?[3-9]\d\d\)? [ -]? \d{{3}} [ -]\d\d [ -]\d\d | [78]9\d{{9}}  # Russia
    | (?:\(\d\d\)[ ]?|\d\d[ ]) 9[ ]?\d{{4}} -? \d{{4}}                  # a Brazilian mobile
    | (?P<trunk> 0[1-9]\d{{0,3}} {_GAP} \d{{2,8}} (?:[ .-]\d{{2,4}}){{0,3}} (?![ .-]\d{{3}}[.-]) )
) {_EXTENSION} {END} (?!-\d)""")
_ANY_NUMBER = pattern(rf"""
    {START} (?<![\#+]) (?<![a-z0-9]-) (?P<number> \d{{1,13}} (?:[ .-]\d{{1,8}}){{0,5}} ) {_EXTENSION} {END}
""")

_CALLED_A_PHONE = pattern(rf"""
    (?: {START} (?: (?<!the[ ]) (?:tele|cell)?phone | mobile | mob | cell | tel | ph | fax
            | landline | whatsapp
            | (?:call|ring|text|dial|reach|contact|answer)(?:s|ed|ing)? | callback | sms
            | t[eé]l[eé][fp]h?o+n\w* | tél | tlf | tfno | m[oó]vil | celular | cellulare | telemóvel
            | portable | handy\w*
            | mobi[el]+\w* | rufnummer | komórk\w | puhelin\w* | sím\w+ | тел\w* | ll[aá]m\w+ | r?appel\w+
            | joi[gn]+\w+
            | \w*rufen | erreich\w+ | (?:ri)?chiam\w+ | bel(?:len)? | bereik\w+ | lig(?:ue|ar|a)
            | \w*dzwo\w+ | ringe?a?
            | soit\w+ | \w*звон\w+ | contat\w+ | kontakt\w*
            | (?:mi|mon|meine|mio|mijn|meu|mój|mitt?|min|мой)[ ](?:n[uú]m+[eé]ro?|номер)
            | (?:his|her|their|my|your|customer'?s?|new|old|best|home|work|daytime)[ ](?:number|no|\#)
            | (?:[mtp]|desk|office|home|work|direct)(?=:) )
        (?: \W{{1,4}} (?: number|no|is|was|at|on|to|from|me|him|her|them|us|back|now|changed|should|be|the
            |customer|s|new|this|it|[^\W\d]{{1,3}}|unter|mich|numer|nummer|n[uú]m[eé]ro|номеру? ) {END}
            ){{0,4}}
      | (?:电话|手机|号码|回电|致电|联系方式|座机|拨打|微信) [号码是为改成换到]{{0,4}}
      | (?:電話|携帯|連絡先|전화|연락처|휴대폰|핸드폰) \D{{0,6}}
    ) \W{{0,5}} $
""")
_CALLED_A_PHONE_AFTER = pattern(r"""
      [ (-]{1,3} (?:office|fax|mobile|cell|home|work) [ )]{0,2} (?:[\n,.]|$)
    | [ ]is[ ] (?:his|her|their|my|the[ ]best) [ ] (?:new[ ])? (?:number|phone|mobile|cell|landline)
""")
_TALK_OF_CONTACT = pattern(r"""\b (?: phon\w+ | mobile | cell | call\w* | messages? | text\w* | sms | number
    | reach\w* | contact\w* | r[au]ng | ring(?:ing|[ ]\w+[ ]back) | dial\w* | voice[ ]?mail | vm
    | answer\w* | h[au]ng\w*[ ]up | ask[ ]for | (?:speak|talk|spoke)[ ](?:to|with) | get[ ]a?hold ) \b""")
_OF_SOMEBODY = pattern(rf"""
    (?: \b(?: on | at | from | customer | lady | man | guy | woman | someone | caller | who[ ]is
        | whose[ ]is ) | {MASK}
      | (?-i:[A-Z][a-z]+[ ][A-Z][a-z]+), ) [ ,:/]{{1,3}} $
""")
_TALK_OF_GOODS = pattern(r"""\b (?:
      (?: items? | swap\w* | exchang\w+ | variants? | case | stock | price | sku | products? | instead ) \b
    | (?:want|need|replace|return|order|bought|got|about) \w* [ ] (?:\d{10},?[ ] | (?:the|and|with)[ ])* $
)""")
# As Spain, Italy, Poland, Portugal and the Nordic countries group theirs, with no prefix.
_IN_GROUPS = pattern(r"""
    [2-9]\d\d (?: (?:[ -]\d{3}){2} | (?:[ ]\d\d){3} | [ ]\d\d[ ]\d{3} ) | [2-9]\d (?:[ ]\d\d){3}
        | 3\d\d[ ]\d{6,7}
""")
_AMOUNT_NEXT = pattern(r"[,.]\d | [ ]? (?:[€$₽]|kr|zł|eur|руб)")
_CALLED_SOMETHING_ELSE = pattern(r"""
    (?: \b(?: order | item | product | sku | tracking | parcel | invoice | ref | reference | ticket | rma
            | serial | model | barcode | isbn | part | qty | quantity | size ) s?
        (?:[ ](?:number|no|id)s?)? (?:[ ]is)? | 单号 | 订单号? | 商品
        | \b(?: pedido | commande | bestel\w+ | ordine | zamówieni\w | ordre\w* | encomenda | заказ\w?
        | art[ií][ck]\w+
            | sendung\w* | colis | suivi | seguimiento | fa[ck]t+ur\w+ ) (?:[ ]\w{1,3})? | 注文番号は?
            | 주문[ ]?번호는?
    ) [ :.\#]{0,3} $
""")


class PhoneNumberRecognizer(Recognizer):
    entity = "PHONE"

    def find(self, text: str) -> Iterator[Range]:
        found = [*_international(text), *_national(text)]
        yield from found
        settled = {place for start, end in found for place in range(start, end)}
        for match in _ANY_NUMBER.finditer(text):
            if settled.isdisjoint(range(*match.span())) and _is_spoken_of_as_phone(text, match):
                yield match.span()


def _international(text: str) -> Iterator[Range]:
    for match in _INTERNATIONAL.finditer(text):
        number = match["number"]
        if number.startswith("00") and number.isdigit():
            continue  # more often a barcode
        # Another number may follow with only a space between, so prefer a cut that makes a real number.
        cuts = [len(number), *(space.start() for space in reversed(list(re.finditer(" ", number))))]
        cut = next((cut for cut in cuts if _is_real(number[:cut])), len(number))
        if len(digits(number[:cut])) >= (10 if number.startswith("00") else 8):
            leftover = len(digits(number[cut:]))
            is_whole = leftover == 0 or (
                leftover < 4 and not text[match.end() : match.end() + 2].strip().isalpha()
            )
            yield match.start(), match.end() if is_whole else match.start() + cut


def _is_real(number: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse("+" + digits(number).removeprefix("00")))
    except phonenumbers.NumberParseException:
        return False


def _national(text: str) -> Iterator[Range]:
    for match in _NATIONAL.finditer(text):
        trunk = match["trunk"]
        if trunk and (not 9 <= len(digits(trunk)) <= 13 or re.fullmatch(r"\d{5}-\d{4}", trunk)):
            continue
        if not _CALLED_SOMETHING_ELSE.search(before(text, match.start(), 30)):
            yield match.span()


def _is_spoken_of_as_phone(text: str, match: re.Match[str]) -> bool:
    number, lead = match["number"], before(text, match.start())
    if not 7 <= len(digits(number)) <= 15 or _CALLED_SOMETHING_ELSE.search(lead):
        return False
    if _CALLED_A_PHONE.search(lead) or _CALLED_A_PHONE_AFTER.match(text, match.end()):
        return True
    around = lead + text[match.end() : match.end() + 60]
    if re.fullmatch(r"\d{2,5}([ .-])\d{2,8}(?:\1\d{2,4})*", number) and _TALK_OF_CONTACT.search(lead):
        return True
    if not number.isdigit():
        return bool(_IN_GROUPS.fullmatch(number)) and not _AMOUNT_NEXT.match(text, match.end())
    # Ten bare digits are also what an item id looks like, so the number must be a real one, of somebody.
    is_somebodys = _TALK_OF_CONTACT.search(around) or _OF_SOMEBODY.search(lead)
    return bool(
        is_somebodys
        and not _TALK_OF_GOODS.search(_TALK_OF_CONTACT.split(lead)[-1])  # the nearer word decides
        and _is_real("1" + number[-10:])
        and number[:-10] in ("", "1")
    )
