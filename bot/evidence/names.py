"""People, their contact details, carriers and ways to pay."""

import re

from bot.evidence.mood import Mention, Mood
from bot.evidence.prose import Prose
from bot.evidence.sources import Evidence
from bot.evidence.text import pattern
from bot.privacy.placeholders import CANONICAL, NEVER_KEPT
from bot.privacy.scrubbed import Scrubbed, fill, fixed

EMAIL = pattern(r"(?<![\w.+-])[\w.+-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,5}")
_PHONE = pattern(r"(?<![\w.-])(?:\+\d{1,3}[ -]|1-)?\(?\d{3,4}\)?[ .-]\d{3,4}[ .-]\d{4}\b")
_NAME = pattern(
    r"""
    \b(?:(?-i:UPS|GLS|TNT|EMS)|USPS|FedEx|DHL|DPD|Royal Mail|Canada Post|Australia Post|Deutsche Post
    |Parcelforce
    |Evri|Hermes|Yodel|OnTrac|LaserShip|Purolator|Aramex|PostNL|Colissimo|Amazon Logistics|SF Express
    |Visa|Mastercard|Amex|American Express|PayPal|Apple Pay|Google Pay|Klarna|Venmo|Alipay|WeChat Pay)\b
    |顺丰|圆通|中通|申通|韵达|极兔|京东物流|联邦快递|支付宝|微信支付|万事达
    """
)
_SAME_NAMES = (
    {"amex", "american express"},
    {"fedex", "联邦快递"},
    {"sf express", "顺丰"},
    {"alipay", "支付宝"},
    {"wechat pay", "微信支付"},
    {"mastercard", "万事达"},
)
# Common words of six European languages that English lacks, and other scripts.
_THIRD_LANGUAGE = pattern(
    r"""
    \b(?:und|ist|ihre?|wir|sie|nicht|wurde|für|der|das|bestellung|votre|vous|nous|est|été|pour|les|commande
    |su|una|para|que|fue|está|pedido|gracias|il|suo|che|è|ordine|seu|não|foi|uw|het|een|zijn|bestelling)\b
    |[\u0370-\u06ff\u3040-\u30ff\uac00-\ud7af]{2,}
    """
)
_ENGLISH_OR_CHINESE_LETTER = pattern(r"\b(?:the|you|your|and|with|has|hello|dear)\b|[您你]")
_ONE_OF_SEVERAL = pattern(r"\b(?:or|such as|e\.g)\b|或|例如")


def unfounded_contact(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    """The scrubber turns an invented name, email or phone number into a placeholder that nothing else has."""
    values = {each[0] for kind in (CANONICAL, EMAIL, _PHONE) for each in kind.finditer(prose.text)}
    values |= {marker for marker in NEVER_KEPT.values() if marker in prose.text}
    if values and _is_in_a_third_language(prose.text, is_a_letter=evidence.for_customer):
        # There the scrubber takes ordinary words for names, and no answer would ever pass.
        values = {each for each in values if not each.startswith("[PERSON_")}
    if not values:
        return None
    given = {each[0] for each in CANONICAL.finditer(evidence.text)}
    if all(value in given or value.lower() in evidence.lowered for value in values):
        return None
    return fixed("it has a name, an address, an email or a number that neither a tool nor staff gave")


def _is_in_a_third_language(text: str, *, is_a_letter: bool) -> bool:
    if is_a_letter and not _ENGLISH_OR_CHINESE_LETTER.search(text):
        return True
    return len({each.lower() for each in _THIRD_LANGUAGE.findall(text)}) > 1


def unfounded_name(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    if not _NAME.search(prose.text):
        return None
    given = {name.lower() for name in _NAME.findall(f"{evidence.from_tools}\n{evidence.stated_by_people}")}
    given |= set(re.findall(r"\b(?:ups|gls|tnt|ems)\b", evidence.stated_by_people))
    given = given.union(*(names for names in _SAME_NAMES if names & given))
    for sentence in prose.sentences:
        for found in _NAME.finditer(sentence.text):
            if found[0].lower() in given:
                continue
            mention = Mention(sentence, *found.span())
            is_asked_about = found[0].lower() in evidence.lowered and mention.mood is not Mood.STATED
            if not (
                is_asked_about
                or mention.is_question
                or mention.is_denied
                or _ONE_OF_SEVERAL.search(mention.clause)
            ):
                return fill("no tool gave {} as a carrier or a payment method", prose.quote(found[0]))
    return None
