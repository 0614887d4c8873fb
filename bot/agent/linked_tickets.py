"""Links to the helpdesk's tickets in a message. Code reads those, whatever the model."""

import re
from collections.abc import Sequence

from bot.memory.records import Message, StaffMessage
from bot.privacy.scrubber import Scrubber
from tools import Context
from tools.model.helpdesk import CustomerHelpdesk

MOST_TICKETS = 3


def linked_tickets(context: Context, text: str) -> list[str]:
    helpdesk = context.helpdesk
    return helpdesk.tickets_linked_in(text)[:MOST_TICKETS] if isinstance(helpdesk, CustomerHelpdesk) else []


def is_named_by_staff(ticket_id: object, seen: Sequence[Message], scrubber: Scrubber) -> bool:
    """A customer's "see ticket 12" must not bring a stranger's ticket into their own case."""
    said = scrubber.restore_known("\n".join(each.text for each in seen if isinstance(each, StaffMessage)))
    return str(ticket_id).strip(" #") in re.findall(r"\d+", said)
