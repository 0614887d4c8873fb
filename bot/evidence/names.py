"""People, their contact details, carriers and ways to pay."""

import re

from bot.evidence.mood import Mention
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
_ONE_OF_SEVERAL = pattern(r"\b(?:or|such as|e\.g)\b|或|例如")


def unfounded_contact(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    """The scrubber turns an invented email or phone number into a placeholder that nothing else has."""
    values = {each[0] for kind in (CANONICAL, EMAIL, _PHONE) for each in kind.finditer(prose.text)}
    values |= {marker for marker in NEVER_KEPT.values() if marker in prose.text}
    if not values:
        return None
    given = {each[0] for each in CANONICAL.finditer(evidence.text)}
    if unknown := [value for value in values if value not in given and value.lower() not in evidence.lowered]:
        why = fixed("neither a tool nor staff gave that name, address, email or number")
        return prose.objection(min(unknown), why)
    return None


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
            is_alone = len(_NAME.findall(mention.clause)) == 1  # several are examples
            if is_alone and mention.is_stated and not _ONE_OF_SEVERAL.search(mention.clause):
                why = fill("no tool gave {} as a carrier or a payment method", prose.quote(found[0]))
                return prose.objection(sentence.text, why)
    return None
