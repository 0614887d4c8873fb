"""Is the person who wrote in the order's customer?"""

from collections.abc import Collection

from phonenumbers import MatchType, is_number_match

from bot.approvals.record import Identity
from tools.core.proposal import Party

_SAME_NUMBER = (MatchType.EXACT_MATCH, MatchType.NSN_MATCH)


def check_identity(customer: Party, emails: Collection[str], phones: Collection[str]) -> Identity:
    """One strange contact is a mismatch even beside a right one: an impostor knows the victim's email."""
    if not customer.id:
        return Identity.NOT_GIVEN
    own_email = (customer.email or "").casefold()
    verdicts = [email.casefold() == own_email for email in emails]
    # A number in a signature says nothing against a matching email when the shop has none on file.
    if customer.phone or not verdicts:
        verdicts += [is_number_match(phone, customer.phone or "") in _SAME_NUMBER for phone in phones]
    if not verdicts:
        return Identity.NOT_GIVEN
    return Identity.MATCH if all(verdicts) else Identity.MISMATCH
