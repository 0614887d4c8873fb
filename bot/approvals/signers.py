"""Whose click carries out a card that needs an approver. It always takes two people, one an approver."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.approvals.record import VERIFIED_CUSTOMER, Approval, Identity
from bot.inbox.jobs import API_CALLER, TICKET_CALLER
from tools import Proposal


@dataclass(frozen=True)
class Signers:
    approval: Approval
    proposal: Proposal
    approvers: Sequence[str]  # people, with groups resolved

    @property
    def uninvolved(self) -> list[str]:
        """The approvers who have had no hand in the card."""
        involved = {*self.approval.authors, *self.approval.confirmers}
        return [each for each in self.approvers if each not in involved]

    @property
    def so_far(self) -> set[str]:
        """Who stands behind the present terms. The API's caller and a ticket count for nobody."""
        return {self.approval.last_author, *self.approval.confirmers} - {API_CALLER, TICKET_CALLER}

    @property
    def has_approver(self) -> bool:
        """An approver has had their say: by a click or, where no other is left to ask, by an edit."""
        approval = self.approval
        if approval.from_api and any(each in self.approvers for each in approval.confirmers):
            return True
        editor = approval.last_author
        return not self.uninvolved and editor in self.approvers and editor != approval.requester

    @property
    def eligible_approvers(self) -> list[str]:
        """With no other left, an approver may take up terms that someone else has edited since."""
        barred = {self.approval.requester, *self.so_far}
        return self.uninvolved or [each for each in self.approvers if each not in barred]

    @property
    def must_verify(self) -> bool:
        """Whether the next click says "I verified the customer"."""
        verified = any(VERIFIED_CUSTOMER in step.marks for step in self.approval.confirmations)
        return self.proposal.changes_address and self.approval.identity is Identity.NOT_GIVEN and not verified

    def may_verify(self, user: str) -> bool:
        """An approver who is only called to the card has not spoken to the customer."""
        return self.approval.from_api or user == self.approval.requester or user not in self.approvers

    def is_second(self, user: str) -> bool:
        if user in self.so_far or not self.so_far:
            return False
        seconds_approver = self.has_approver and (self.approval.from_api or user in self.approval.authors)
        return seconds_approver or user in self.eligible_approvers
