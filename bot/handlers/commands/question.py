"""Any other words after the slash command go to the agent, in a conversation of that person's own."""

import time
from dataclasses import dataclass

from bot.inbox.jobs import MAX_MESSAGE_CHARACTERS, Command, IncomingMessage, Place
from bot.inbox.lanes import private_lane
from bot.inbox.queue import Inbox
from bot.inbox.running_job import RunningJob


@dataclass(frozen=True)
class QuestionCommand:
    inbox: Inbox

    async def ask(self, work: RunningJob, command: Command) -> None:
        too_long = len(command.text) > MAX_MESSAGE_CHARACTERS
        said = IncomingMessage(
            caller=command.caller,
            place=Place(channel=command.channel),
            ts=f"{time.time():.6f}",
            text="" if too_long else command.text,
            direct=command.channel.startswith("D"),
            addressee="bot",
            too_long=too_long,
            via="prompt",
            private=True,
            response_url=command.response_url,
        )
        await self.inbox.put(private_lane(command.channel, command.caller.user), said, once=work.trace_id)
