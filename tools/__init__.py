"""What the agent can do. The bot and plug-ins may rely on these names."""

from tools.core.abilities import is_offered, why_not
from tools.core.context import Context, Knowledge, Passage, Team
from tools.core.forms import Form, edited_arguments, text_input
from tools.core.operation import OPERATIONS, Draft, Operation, operation
from tools.core.proposal import Detail, FormField, Option, Party, Proposal
from tools.core.read_only import read_only
from tools.core.tool import Effect, Tool, tool
from tools.lookups.views import View
from tools.model.changes import Change, OrderChange
from tools.model.helpdesk import Helpdesk, HelpdeskUnavailable, NewTicket, Ticket
from tools.model.orders import (
    Case,
    Customer,
    Item,
    Order,
    Parcel,
    PaymentMethod,
    Product,
    TrackingEvent,
    Transaction,
    Transfer,
    Variant,
)
from tools.model.search import OrderQuery, OrderSearch, OrdersFound
from tools.model.shop import (
    Abilities,
    CustomerQuery,
    Receipt,
    Shop,
    ShopNeedsFix,
    ShopReader,
    ShopRefused,
    ShopUnavailable,
)
from tools.operations.cancel_order import CancelOrder
from tools.operations.change_customer_address import ChangeCustomerAddress
from tools.operations.change_order_address import ChangeOrderAddress
from tools.operations.change_order_items import ChangeOrderItems
from tools.operations.change_order_payment import ChangeOrderPayment
from tools.operations.complete_return import CompleteReturn
from tools.operations.exchange_items import ExchangeItems
from tools.operations.refund_items import RefundItems
from tools.operations.replace_items import ReplaceItems
from tools.operations.return_items import ReturnItems
from tools.registry.tools import CHANGE_KINDS, TOOLS
from tools.rules.settings import Rules, StateRule
from tools.shops.sample import SUGGESTIONS, sample_shop
from tools.shops.settings import ShopKey, ShopSettings
from tools.shops.writes import Write, Writes
from tools.storage.database import StorageError
from tools.values.money import Money
from tools.values.order_ids import find_order_ids, normalize_order_id
from tools.values.personal import AddressLine, CustomerId, Email, FreeText, Personal, PersonName, Phone
from tools.values.postal import Address
from tools.values.result import Empty, Failed, NotFound, Ok, Refusal, Result
from tools.values.text import _

__all__ = [
    "CHANGE_KINDS",
    "OPERATIONS",
    "SUGGESTIONS",
    "TOOLS",
    "Abilities",
    "Address",
    "AddressLine",
    "CancelOrder",
    "Case",
    "Change",
    "ChangeCustomerAddress",
    "ChangeOrderAddress",
    "ChangeOrderItems",
    "ChangeOrderPayment",
    "CompleteReturn",
    "Context",
    "Customer",
    "CustomerId",
    "CustomerQuery",
    "Detail",
    "Draft",
    "Effect",
    "Email",
    "Empty",
    "ExchangeItems",
    "Failed",
    "Form",
    "FormField",
    "FreeText",
    "Helpdesk",
    "HelpdeskUnavailable",
    "Item",
    "Knowledge",
    "Money",
    "NewTicket",
    "NotFound",
    "Ok",
    "Operation",
    "Option",
    "Order",
    "OrderChange",
    "OrderQuery",
    "OrderSearch",
    "OrdersFound",
    "Parcel",
    "Party",
    "Passage",
    "PaymentMethod",
    "PersonName",
    "Personal",
    "Phone",
    "Product",
    "Proposal",
    "Receipt",
    "RefundItems",
    "Refusal",
    "ReplaceItems",
    "Result",
    "ReturnItems",
    "Rules",
    "Shop",
    "ShopKey",
    "ShopNeedsFix",
    "ShopReader",
    "ShopRefused",
    "ShopSettings",
    "ShopUnavailable",
    "StateRule",
    "StorageError",
    "Team",
    "Ticket",
    "Tool",
    "TrackingEvent",
    "Transaction",
    "Transfer",
    "Variant",
    "View",
    "Write",
    "Writes",
    "_",
    "edited_arguments",
    "find_order_ids",
    "is_offered",
    "normalize_order_id",
    "operation",
    "read_only",
    "sample_shop",
    "text_input",
    "tool",
    "why_not",
]
