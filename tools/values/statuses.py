"""The words for how an order, a parcel or a case stands, as texts that staff read in their language."""

from tools.values.text import _

_WORDS: dict[str, str] = {
    word: word
    for word in (
        _("pending"),
        _("pending (item modified)"),
        _("pending with changed items"),
        _("packed"),
        _("unfulfilled"),
        _("partially fulfilled"),
        _("fulfilled"),
        _("in progress"),
        _("on hold"),
        _("scheduled"),
        _("processed"),
        _("not shipped"),
        _("shipped"),
        _("in transit"),
        _("out for delivery"),
        _("delayed"),
        _("lost"),
        _("partly delivered"),
        _("delivered"),
        _("cancelled"),
        _("return requested"),
        _("exchange requested"),
        _("returned"),
        _("exchanged"),
        _("return"),
        _("exchange"),
        _("replacement"),
        _("refund"),
        _("refund without return"),
        _("requested"),
        _("received"),
        _("completed"),
    )
}


def status_text(word: str) -> str:
    """For a status, or a case's kind or stage. A word of the shop's own stays as it is."""
    return _WORDS.get(word, word)
