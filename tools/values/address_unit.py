"""An address with another apartment, suite or floor, and the rest as it was."""

import re

from tools.values.postal import Address
from tools.values.result import Refusal
from tools.values.text import _

_UNIT = re.compile(
    r"(?P<word>\b(?:apt|apartment|suite|ste|unit|flat|floor|room|rm)\b\.? ?#?|#)"
    r"(?:[\w-]{0,4}\d[\w-]{0,4}|[a-z])(?=\s*(?:,|$))",
    re.IGNORECASE,
)
_CARE_OF = re.compile(r"(?:c/o|care of|attn)\b", re.IGNORECASE)


def with_unit(address: Address | None, unit: str) -> Address:
    """The old unit goes wherever it stands, as some shops keep it on the street's line."""
    whole = "Ask staff for the whole address."
    if address is None or not address.address1:
        raise Refusal(_("There is no address whose second line I could change."), whole)
    lines = {"address1": address.address1, "address2": address.address2}
    units = [(line, found) for line, text in lines.items() for found in _UNIT.finditer(text)]
    if len(units) > 1:
        units = [each for each in units if each[1][0][:3].casefold() == unit[:3].casefold()] or units
    if len(units) > 1 or (not units and "," in address.address2):
        raise Refusal(_("I cannot tell which part of the address that replaces."), whole)
    if units:
        line, old = units[0]
        new = old["word"] + unit if re.fullmatch(r"\d+\w?", unit) else unit
        return address.model_copy(update={line: lines[line][: old.start()] + new + lines[line][old.end() :]})
    # After a house's name, the second line is the street.
    stays = _CARE_OF.match(address.address2) or not any(map(str.isdigit, address.address1))
    second = ", ".join(filter(None, [unit, address.address2 if stays else ""]))
    return address.model_copy(update={"address2": second})
