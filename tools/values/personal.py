"""Field types that tell the bot which parts of a tool's result are personal data.

A marked field becomes a placeholder, `FreeText` goes through Presidio, and a plain `str` is left as it is.
"""

from dataclasses import dataclass
from typing import Annotated, Literal


@dataclass(frozen=True)
class Personal:
    kind: Literal["PERSON", "EMAIL", "PHONE", "ADDRESS", "CUSTOMER", "FREE_TEXT"]


PersonName = Annotated[str, Personal("PERSON")]
Email = Annotated[str, Personal("EMAIL")]
Phone = Annotated[str, Personal("PHONE")]
AddressLine = Annotated[str, Personal("ADDRESS")]
CustomerId = Annotated[str, Personal("CUSTOMER")]
FreeText = Annotated[str, Personal("FREE_TEXT")]
