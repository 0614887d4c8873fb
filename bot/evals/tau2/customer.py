"""A second model plays the task's customer, and decides on the cards."""

import asyncio
import re

import aiohttp

from bot.config.settings import Settings
from bot.runtime.errors import SetupError

END = "###STOP###"
TRIES = 4

_ROLE = f"""\
You are a customer of an online shop, writing to its support chat. Your brief is below.

- Write one short message at a time, in your own words. Reveal details as they are needed, not all at once.
- Use only facts from the brief and the chat. If you are asked for something else, say that you don't know.
- A change to an order or an account is shown to you as a card, and happens only if you approve it. When \
you are asked to decide on a card, answer with the one word APPROVE or REJECT. Approve only if it is exactly \
what you want and holds everything that you want done to that order. After a rejection you can explain.
- When all that the brief asks for is done or can't be done, or you are passed to a person, answer {END}

Brief:
"""


class Customer:
    def __init__(self, model: Settings, session: aiohttp.ClientSession, brief: str) -> None:
        self._model = model
        self._session = session
        self._messages = [{"role": "system", "content": _ROLE + brief}]

    async def answers(self, shown: str) -> str:
        self._messages.append({"role": "user", "content": shown})
        text = (await self._complete()).rpartition("</think>")[2].strip() or END
        self._messages.append({"role": "assistant", "content": text})
        return text

    async def approves(self, shown: str) -> bool:
        answer = await self.answers(f"{shown}\n\nDecide on this card: APPROVE or REJECT?")
        return bool(re.match(r"\W*approve", answer, re.IGNORECASE))

    async def _complete(self) -> str:
        """A failure ends the run: counted as a failed task, it would be held against the wrong model."""
        model = self._model
        url = f"{(model.model_url or '').rstrip('/').removesuffix('/chat/completions')}/chat/completions"
        headers = {"Authorization": f"Bearer {model.model_key.get_secret_value()}"} if model.model_key else {}
        body = {"model": model.model, "messages": self._messages}
        timeout = aiohttp.ClientTimeout(model.model_timeout_seconds)
        for failures in range(TRIES):
            await asyncio.sleep(2**failures - 1)
            try:
                async with self._session.post(url, json=body, headers=headers, timeout=timeout) as response:
                    if response.ok:
                        return str((await response.json())["choices"][0]["message"]["content"] or "")
                    problem = f"answered HTTP {response.status}"
                    if response.status < 500 and response.status != 429:
                        break
            except (aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError):
                problem = "gave no answer that could be read"
        raise SetupError(f"The user's model {problem}: check --user-model, --user-url and --user-key-env.")
