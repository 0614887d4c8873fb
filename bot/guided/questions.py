"""The questions that the driver asks. It keeps no state, so it knows an open one by its wording."""

from enum import Enum


class Question(Enum):
    ACTION = "What should I do?"
    CONFIRM = "Do you want me to {deed}?"
    ORDER = "Which order should I {verb}?"
    WHOSE = "Whose order should I {verb}?"
    CUSTOMER = "For which customer should I {deed}?"
    ITEMS = "Which items should {fate}?"
    QUANTITY = "How many should {fate}?"
    VARIANT = "Which variant should it be instead?"
    DESTINATION = "Where should the refund go?"
    PAYOUT = "Where should the money go?"
    METHOD = "Which payment method should pay for it?"
    REASON = "Why should I {deed}?"
    ADDRESS = "What is the new address?"
    DEFAULT_ADDRESS = "What is the new default address?"
    REFERENCE = "Which return has come back?"
    PRODUCT = "Which product do you mean?"
    WEIGHT = "What is the parcel's weight?"
    COUNTRY = "Which country is the destination?"
    SUM = "What should I calculate?"
    SUBJECT = "What should the ticket say?"
    FACT = "What should I remember?"


ABOUT_AN_ORDER = (Question.ORDER, Question.WHOSE)
ABOUT_ITEMS = (*ABOUT_AN_ORDER, Question.ITEMS, Question.QUANTITY)
