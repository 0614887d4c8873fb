"""The usual reasons for a change, which forms offer where a shop lists none of its own."""

from tools.values.text import _

_UNWANTED, _DAMAGED, _WRONG, _OTHER = _("no longer needed"), _("damaged"), _("wrong item"), _("other")

FOR_CANCELLING = (_UNWANTED, _("ordered by mistake"), _("takes too long"), _OTHER)
FOR_RETURNS = (_UNWANTED, _("does not fit"), _("not as described"), _DAMAGED, _WRONG, _OTHER)
FOR_CLAIMS = (_DAMAGED, _("missing from the parcel"), _WRONG, _("lost in transit"))
_USUAL = (*FOR_CANCELLING, *FOR_RETURNS, *FOR_CLAIMS)


def is_usual(reason: str) -> bool:
    return reason.lower() in _USUAL


def reason_text(reason: str) -> str:
    """A usual reason is read in the reader's language. Someone's own words stay as they are."""
    return next((each for each in _USUAL if each == reason), reason)
