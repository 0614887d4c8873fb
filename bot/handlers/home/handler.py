"""App Home: the queue, what to follow up, and for approvers the day's figures and the settings."""

import asyncio
from dataclasses import dataclass

from bot.approvals.authority import mandate_for
from bot.approvals.record import Approval, State
from bot.cards.posting import Cards
from bot.config.settings import Settings
from bot.conversation.lookups import Lookups
from bot.handlers.home.adjustments import document_id
from bot.handlers.home.follow_ups import FollowUps
from bot.handlers.home.workload import Workload
from bot.inbox.ui_actions import HOME, ActionId
from bot.knowledge import KnowledgeBase
from bot.locale import say
from bot.reports.period import between
from bot.slack.client.api import SlackRefused
from bot.slack.client.directory import Directory
from bot.slack.client.screens import Screens
from bot.slack.views.approval_card import Card
from bot.slack.views.blocks import DIVIDER, Block, actions, button, context, header, sections
from bot.slack.views.home import settings_blocks
from bot.slack.views.markup import mention
from bot.slack.views.queue import queue_blocks
from bot.slack.views.report import today_blocks
from bot.slack.views.watch import watch_blocks
from tools import Money

MOST_BLOCKS = 100  # Slack's limit
MOST_WATCHED = 18


async def may_decide_at_home(card: Card, user: str, directory: Directory) -> bool:
    """App Home must be no way into a private channel or someone's direct messages."""
    if user in card.approval.authors or await directory.is_among(user, card.approvers):
        return True
    try:
        return await directory.is_public(card.approval.place.channel)
    except SlackRefused:
        return False


@dataclass(frozen=True)
class Home:
    workload: Workload
    follow_ups: FollowUps
    lookups: Lookups
    cards: Cards
    knowledge: KnowledgeBase
    directory: Directory
    screens: Screens
    settings: Settings
    bot_user_id: str

    async def publish(self, user: str, *, news: str = "", page: int = 0) -> None:
        """For someone who has been admitted. `news` is mrkdwn on what came of their last click."""
        queue = await self.workload.queue(user, page)
        under: dict[str, list[Block]] = {}
        for task in queue.tasks:
            if task.approval is not None:
                under[task.key] = [*await self._decision(task.approval, user), DIVIDER]
            elif task.owner == user and self.workload.can_close(task):
                under[task.key] = [actions(button(say("Mark as done"), ActionId.CLOSE, task.key))]
        turning = [button(say("Refresh"), ActionId.HOME, str(page))]
        turning += [button(say("Previous page"), f"{ActionId.HOME}:back", str(page - 1))] if page else []
        turning += [button(say("Next page"), f"{ActionId.HOME}:on", str(page + 1))] if queue.has_more else []
        hint = say("Mention {bot} in a channel, or write to it here.", bot=mention(self.bot_user_id))
        blocks = [
            header(say("The team's queue")),
            *sections(news)[:1],
            *queue_blocks(queue, user, under),
            actions(*turning),
            context(hint),
        ]
        below = await self._for_approvers() if await self.lookups.access_check.is_approver(user, HOME) else []
        watched = await self.follow_ups.watch_list.load()
        room = min(MOST_WATCHED, MOST_BLOCKS - len(blocks) - len(below))
        stuck = watch_blocks(watched, max(room - 1, 3))
        await self.screens.home(user, [*blocks, *([DIVIDER] if stuck and room > 3 else []), *stuck, *below])
        await self.follow_ups.refresh_for(user, watched, news, page)

    async def _decision(self, approval: Approval, user: str) -> list[Block]:
        if approval.state is not State.PENDING:
            return []
        if not await self.lookups.permitted([approval.tool], user, approval.place.channel):
            return []
        card = await self.cards.card(approval)
        if not await may_decide_at_home(card, user, self.directory):
            return []
        second_person = user not in approval.authors and await self.directory.is_among(user, card.approvers)
        return card.at_home(may_approve=second_person or not approval.needs_approver)

    async def _for_approvers(self) -> list[Block]:
        reporter = self.workload.reporter
        blocks = [DIVIDER, *today_blocks(await reporter.report(between(None, None, reporter.zone)))]
        policy = self.lookups.policy.current
        if not policy.approvals.change_rules_in_slack:
            return blocks
        async with self.lookups.reading() as shop:
            limit = Money(amount=mandate_for(self.settings, policy, HOME).limit, currency=shop.shop.currency)
        documents = [(document_id(d.name), d.name) for d in await asyncio.to_thread(self.knowledge.documents)]
        return blocks + settings_blocks(policy.rules.returns, limit, documents)
