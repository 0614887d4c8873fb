"""Everything that the model can choose from."""

from bot.guided.actions.address import ADDRESS, DEFAULT_ADDRESS
from bot.guided.actions.arithmetic import CALCULATE
from bot.guided.actions.cancellation import CANCEL
from bot.guided.actions.catalogue import PRODUCT
from bot.guided.actions.claims import REFUND, REPLACE, REPORT
from bot.guided.actions.completion import COMPLETE
from bot.guided.actions.errands import HAND_OFF, TICKET, URGE
from bot.guided.actions.exchange import EXCHANGE
from bot.guided.actions.finding import FIND
from bot.guided.actions.forms import FORMS
from bot.guided.actions.lookups import CUSTOMER, ORDER, TRACK
from bot.guided.actions.notes import NOTED, RECALL, REMEMBER
from bot.guided.actions.payment import PAYMENT
from bot.guided.actions.policy import POLICY
from bot.guided.actions.quote import QUOTE
from bot.guided.actions.returns import RETURN
from bot.guided.actions.talk import HELLO, LEAVE, OTHER, THANKS

ACTIONS = (
    *(TRACK, CUSTOMER, ORDER, PRODUCT, POLICY, QUOTE, CALCULATE, RECALL),
    *(RETURN, EXCHANGE, CANCEL, ADDRESS, DEFAULT_ADDRESS, PAYMENT, COMPLETE, REPLACE, REFUND),
    *(URGE, TICKET, HAND_OFF, REMEMBER),
    *(*FORMS, FIND, OTHER),
    *(REPORT, NOTED, HELLO, THANKS, LEAVE),
)

__all__ = ["ACTIONS", "ADDRESS", "CANCEL", "COMPLETE", "CUSTOMER", "FIND", "LEAVE", "NOTED", "ORDER",
           "OTHER", "POLICY", "REPORT", "TICKET", "TRACK"]  # fmt: skip
