"""The questions that the driver asks. A reply carries the name of the one that it leaves open."""

from enum import Enum

from tools.values.text import _


class Question(Enum):
    ACTION = _("What should I do?")
    CONFIRM = _("Do you want me to {deed}?")
    ORDER = _("Which order should I {verb}?")
    WHOSE = _("Whose order should I {verb}?")
    CUSTOMER = _("For which customer should I {deed}?")
    ITEMS = _("Which items should {fate}?")
    REASON = _("Why should I {deed}?")
    ADDRESS = _("What is the new address?")
    DEFAULT_ADDRESS = _("What is the new default address?")
    PRODUCT = _("Which product do you mean?")
    WEIGHT = _("What is the parcel's weight?")
    COUNTRY = _("Which country is the destination?")
    SUM = _("What should I calculate?")
    SUBJECT = _("What should the ticket say?")
    FACT = _("What should I remember?")


ABOUT_AN_ORDER = (Question.ORDER, Question.WHOSE)
ABOUT_ITEMS = (*ABOUT_AN_ORDER, Question.ITEMS)
