"""Something that needs a click, declared once. Everything that lists operations reads `OPERATIONS`."""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from types import MappingProxyType
from typing import Any

from tools.core.abilities import SEND_REPLY, why_not
from tools.core.arguments import CustomerRef, OrderId
from tools.core.context import Context
from tools.core.forms import Form, Input, entered_arguments, items_input
from tools.core.loading import load_customer, load_order
from tools.core.proposal import Detail, FormField, Party, Proposal
from tools.core.purpose import products_in, reason_for
from tools.core.rows import NO_MONEY, earlier_refund_details
from tools.core.tool import Tool, ToolFunction
from tools.model.changes import Change
from tools.model.orders import Customer, Item, Order, OrderState
from tools.rules.eligibility import check_state
from tools.rules.ledger import free_items, unexplained_refunds, unit_id
from tools.rules.settings import STATE_RULES, Rules, StateRule
from tools.values.money import ZERO, Money, formatted
from tools.values.result import Refusal
from tools.values.text import Text, _, joined

MOST_PICKED = 20

# What an operation can be about, by its function's parameter: the model's argument, and how it is loaded.
_SUBJECTS: dict[str, tuple[str, Any, Callable[[Context, str], Awaitable[Order | Customer]]]] = {
    "order": ("order_id", OrderId, load_order),
    "customer": ("customer", CustomerRef, load_customer),
}
_declared: dict[str, "Operation"] = {}
OPERATIONS: Mapping[str, "Operation"] = MappingProxyType(_declared)  # in the order of their buttons


@dataclass(frozen=True)
class Draft:
    """What an operation's function works out. The rest of the `Proposal` follows from the declaration."""

    change: Change
    title: str  # holds no personal data
    details: Sequence[Detail] = ()
    amount: Decimal = ZERO  # the money or the goods' value that leaves, whichever is more
    money: str = NO_MONEY
    rule: str | None = None  # in place of the sentence about the order's state
    conditions: Sequence[str] = ()  # further sentences of the rule
    needs_approver: str | None = None  # why, whatever the amount
    usually_approver: str | None = None  # see `Operation`
    exception: str | None = None  # the rule that an approver would set aside
    basis: Sequence[str] = ()  # what else must stay as it is for the card to hold
    counts_as: tuple[str, ...] = ()  # in place of the declaration's
    counted_before: bool = False
    gift: bool = False
    customer: Customer | None = None  # whom it concerns, if the function takes no order or customer
    changes_address: bool = False  # for this card, where the declaration does not say so of all


@dataclass(eq=False, kw_only=True)
class Operation(Tool):
    """The function takes a `Context`, then `order` or `customer` if it is about one, then its arguments.
    It returns a `Draft` or raises `Refusal`. Its name is the change's `kind`; its docstring is for the model.
    """

    change: type[Change]
    button: Text  # also the title of its form
    done: Text  # what a receipt can say; it may have an {order}
    asked_by: str  # a pattern for the words in which staff ask for it
    form: Sequence[Input] = ()
    states: StateRule | None = None  # gives it a key under [rules.states]
    check_states: Callable[[Context, str, Order], str] | None = None  # in place of `check_state`
    # Raises `Refusal` where the order is to have no button. It may return the units to choose from.
    check_open: Callable[[Context, Order], Sequence[Item] | None] | None = None
    outlook: Callable[[Context, Order], str] | None = None  # a line for the order's card
    needs_approver: str | None = None  # why every one of its cards does
    usually_approver: str | None = None  # why they do unless the shop sets a limit for this very action
    counts_as: tuple[str, ...] = ()  # what a reply may claim once it is carried out, such as "refund"
    command: str | None = None  # the slash command's word that opens its form
    position: int = 100  # of its button
    picks_items_first: bool = False  # its blank form has two steps
    changes_address: bool = False
    staff_only: bool = False  # a customer's ticket can't lead to it
    rare: bool = False  # see `Tool`
    enabled: Callable[[Rules], object] | None = None  # where a rule other than its states turns it off

    def __call__(self, function: ToolFunction) -> "Operation":
        name = function.__name__
        if name != self.change.model_fields["kind"].default:
            raise ValueError(f"{self.change.__name__}.kind must be {name!r}, the name of its operation.")
        if name in _declared:
            raise ValueError(f"There is already an operation called {name!r}.")
        self.about = next((p for p in inspect.signature(function).parameters if p in _SUBJECTS), None)
        if self.states and self.about != "order":
            raise ValueError(f"{name} has states, so its function must take an `order`.")
        Tool.__init__(self, function, "write")
        if self.states:
            STATE_RULES[name] = self.states
        in_order = sorted([*_declared.values(), self], key=lambda each: each.position)
        _declared.clear()
        _declared.update((each.name, each) for each in in_order)
        return self

    def open_items(self, context: Context, order: Order) -> Sequence[Item]:
        """The units that it could take. Raises a `Refusal` when it is not open for the order."""
        self._check_offered(context)
        self._state_rule(context, order)
        return (self.check_open and self.check_open(context, order)) or free_items(order)

    def is_on(self, rules: Rules) -> bool:
        return super().is_on(rules) and (self.enabled is None or bool(self.enabled(rules)))

    def is_open(self, context: Context, order: Order) -> bool:
        try:
            self.open_items(context, order)
        except Refusal:
            return False
        return True

    async def blank_form(self, context: Context, subject: str, picked: Sequence[str] = ()) -> list[FormField]:
        """`subject` is an order's or a customer's id, and `picked` the items from a first step."""
        self._check_offered(context)
        found = await self._load(context, subject)
        if not isinstance(found, Order):
            return await self._fields(Form(context, found))
        items = self.open_items(context, found)
        if self.picks_items_first:
            if not picked and len(items) > 1:
                return await items_input(Form(context, found, items))
            items = _picked(found, items, picked)
        return await self._fields(Form(context, found, items))

    def form_arguments(self, subject: str, entered: Mapping[str, list[str]]) -> dict[str, Any]:
        given = {k: v for k, v in entered_arguments(entered).items() if k in self.arguments.model_fields}
        return ({_SUBJECTS[self.about][0]: subject} if self.about else {}) | given

    def _parameters(self) -> list[inspect.Parameter]:
        return [
            each.replace(name=_SUBJECTS[each.name][0], annotation=_SUBJECTS[each.name][1])
            if each.name == self.about
            else each
            for each in super()._parameters()
        ]

    async def _call(self, context: Context, arguments: dict[str, Any]) -> Proposal:
        subject = None
        if self.about:
            subject = arguments[self.about] = await self._load(
                context, arguments.pop(_SUBJECTS[self.about][0])
            )
        order = subject if isinstance(subject, Order) else None
        state_rule = self._state_rule(context, order) if order else None
        draft: Draft = await self._function(context, **arguments)
        customer = subject.customer if isinstance(subject, Order) else subject or draft.customer
        draft = replace(draft, needs_approver=self.needs_approver or draft.needs_approver)
        usually = draft.usually_approver or self.usually_approver
        if order and not self.changes_address:
            draft = _with_earlier_refunds(draft, order)
        amount = Money(amount=draft.amount, currency=(order or context.shop).currency)
        always = draft.needs_approver or _why_an_approver(draft, amount, context.shop.currency)
        abilities = context.shop.abilities
        shop_notifies = abilities.notifies_customers and self.name not in abilities.silent_changes
        return Proposal(
            change=draft.change,
            title=draft.title,
            order_id=order.id if order else None,
            customer=Party.model_validate(customer, from_attributes=True)
            if customer
            else Party(id="", name=""),
            details=tuple(draft.details),
            amount=amount,
            money=draft.money,
            # A message about a gift would go to its buyer.
            notifies_customer=self.name == SEND_REPLY
            or (shop_notifies and order is not None and not draft.gift),
            rule=joined([draft.rule or state_rule, *draft.conditions]),
            needs_approver=always or usually,
            own_limit_lifts=bool(usually and not always),
            exception=draft.exception,
            changes_address=self.changes_address or draft.changes_address,
            counted_before=draft.counted_before,
            gift=draft.gift,
            form=tuple(await self._fields(Form(context, subject, change=draft.change))),
            counts_as=draft.counts_as or self.counts_as,
            basis=tuple(draft.basis),
            reason=reason_for(draft.change, order),
            products=await products_in(context, draft.change, order),
        )

    async def _load(self, context: Context, subject: str) -> Order | Customer | None:
        return await _SUBJECTS[self.about][2](context, subject) if self.about else None

    async def _fields(self, form: Form) -> list[FormField]:
        return [field for each in self.form for field in await each(form)]

    def _check_offered(self, context: Context) -> None:
        if reason := why_not(self.name, self.effect, context.shop.abilities):
            raise Refusal(reason)

    def _state_rule(self, context: Context, order: Order) -> str | None:
        if self.check_states:
            return self.check_states(context, self.name, order)
        return check_state(context.rules, self.name, order) if self.states else None


operation = Operation  # as a decorator


def operations_on(about: str) -> list[Operation]:
    return [each for each in OPERATIONS.values() if each.about == about]


def states_allowing(rules: Rules, deed: str) -> set[OrderState]:
    """The states in which some operation that counts as this is allowed."""
    return {
        state
        for name, each in OPERATIONS.items()
        if each.states and deed in each.counts_as
        for state in rules.states[name]
    }


def passing_items(order: Order, check: Callable[[Item], object]) -> list[Item]:
    """For `check_open`: the free units that pass. If none does, it raises the first refusal."""
    free, refusals = free_items(order), {}
    for item in {item.item_id: item for item in free}.values():
        try:
            check(item)
        except Refusal as refusal:
            refusals[item.item_id] = refusal
    if passing := [item for item in free if item.item_id not in refusals]:
        return passing
    spent = Refusal(_("Every item of order {order} is already part of a return or a claim.", order=order.id))
    raise next(iter(refusals.values()), spent)


def _picked(order: Order, items: Sequence[Item], picked: Sequence[str]) -> Sequence[Item]:
    if len(picked) > MOST_PICKED:
        raise Refusal(_("A form takes up to {count} swaps.", count=MOST_PICKED))
    by_id = {unit_id(order, item): item for item in items}
    found = [by_id[each] for each in picked if each in by_id] if picked else items
    if len(found) < max(len(picked), 1):
        raise Refusal(_("That item is not in order {order}.", order=order.id))
    return found


def _with_earlier_refunds(draft: Draft, order: Order) -> Draft:
    draft = replace(draft, details=[*draft.details, *earlier_refund_details(order)])
    # A refund that one of our cards made shows in the amounts, so it voids no other card by itself.
    if not (outside := unexplained_refunds(order)):
        return draft
    why = _("{amount} of this order was refunded without a card.", amount=formatted(outside, order.currency))
    basis = [*draft.basis, f"{outside:.3f} refunded outside"]
    return replace(draft, basis=basis, needs_approver=draft.needs_approver or why)


def _why_an_approver(draft: Draft, amount: Money, currency: str) -> str | None:
    if draft.exception:
        return _("It is an exception to a rule.")
    if amount.amount and amount.currency != currency:
        return _(
            "The order is in {currency}, and the approval limit is in {own}.",
            currency=amount.currency,
            own=currency,
        )
    return None
