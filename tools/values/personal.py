"""Field types that tell the bot which parts of a tool's result are personal data.

A marked field becomes a placeholder, `FreeText` goes through Presidio, and a plain `str` is left as it is.
"""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

LABEL_LINK = re.compile(r"https?://[^\s<>|\"]+/labels/\w+/[0-9a-f]{32}\.pdf")


@dataclass(frozen=True)
class Personal:
    kind: Literal["PERSON", "EMAIL", "PHONE", "ADDRESS", "CUSTOMER", "LINK", "FREE_TEXT"]


PersonName = Annotated[str, Personal("PERSON")]
Email = Annotated[str, Personal("EMAIL")]
Phone = Annotated[str, Personal("PHONE")]
AddressLine = Annotated[str, Personal("ADDRESS")]
CustomerId = Annotated[str, Personal("CUSTOMER")]
PrivateLink = Annotated[str, Personal("LINK")]  # whoever has it can read a name and an address
FreeText = Annotated[str, Personal("FREE_TEXT")]
