"""Whether a return or an exchange gets a prepaid label. `tools.carriers` buys it after the click."""

from typing import Annotated

from pydantic import Field

from tools.core.context import Context
from tools.core.forms import Form, flag_field
from tools.core.proposal import Detail, FormField
from tools.values.text import _

WantsLabel = Annotated[bool | None, Field(description="Prepaid label. Only if staff say.")]

_CHOICES = {True: _("Prepaid, bought when this is approved"), False: _("None: the customer pays the postage")}


def plan_label(context: Context, asked: bool | None, *, gift: bool) -> tuple[bool, list[Detail]]:
    """Whether one is bought, and the card's row."""
    if not context.shop.abilities.labels:
        none = Detail(label=_("Return label"), value=_("None: I am not set up to buy labels"))
        return False, [none] if asked else []
    wanted = context.rules.returns.prepaid_label if asked is None else asked
    if wanted and gift:
        why = _("None: it would show the buyer's name and address to the gift's recipient")
        return False, [Detail(label=_("Return label"), value=why)]
    return wanted, [Detail(label=_("Return label"), value=_CHOICES[wanted])]


async def label_input(form: Form) -> list[FormField]:
    if not form.context.shop.abilities.labels:
        return []
    chosen = form.change.label if form.change else form.context.rules.returns.prepaid_label
    return [flag_field("label", _("Return label"), _CHOICES, chosen)]
