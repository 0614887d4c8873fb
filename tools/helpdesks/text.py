"""Text on its way to and from an outside helpdesk."""

import html
import re
from hashlib import sha256

TAG, HAND_OFF_TAG = "countersign", "countersign_hand_off"
MARKER = re.compile(r"countersign-[0-9a-f]{24}")
# Only the labels that mail programs put first. A person may well write that they are out of the office.
_AUTOMATIC = re.compile(
    r"\s*(?:automatic reply|auto[- ]?(?:reply|response)|out of (?:the )?office(?: auto ?reply)?|undeliverable"
    r"|delivery status notification|automatische antwort|réponse automatique|respuesta automática|自动回复)"
    r"\s*(?:[:：(\n]|$)",
    re.IGNORECASE,
)


def marker_of(key: str) -> str:
    return f"countersign-{sha256(key.encode()).hexdigest()[:24]}"


def is_auto_reply(*texts: str | None) -> bool:
    return any(_AUTOMATIC.match(text or "") for text in texts)


def as_html(text: str) -> str:
    return "<p>" + html.escape(without_placeholders(text)).replace("\n", "<br>") + "</p>"


def without_placeholders(text: str) -> str:
    """A helpdesk would fill in `{{ticket.requester.phone}}` and run `{% … %}`."""
    return re.sub(r"\{(?=[{%])", "{ ", text)
