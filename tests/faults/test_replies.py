"""A reply by mail, with a real mail server and a worker process that is killed around the sending."""

import asyncio
import signal

import pytest
from aiohttp import web

from bot.app.web import listening
from bot.evals.idle import until_idle
from tests.faults.run import PATIENCE_SECONDS, open_stage
from tests.faults.test_one_at_a_time import soon
from tests.faults.traffic import buttons_of
from tests.support.model import ScriptedModel
from tests.support.office import LEAD

pytestmark = [pytest.mark.long, pytest.mark.timeout(600)]

TEXT = "Thank you for your patience."


async def test_a_mail_goes_once_with_double_clicks_and_a_killed_worker(single, tmp_path):
    model, app = ScriptedModel(), web.Application()
    model.attach(app)
    async with (
        listening(app, "127.0.0.1", 0) as port,
        open_stage(
            tmp_path, single, ["ingress", "worker"], COUNTERSIGN_MODEL_URL=f"http://127.0.0.1:{port}/v1"
        ) as stage,
    ):
        worker, mail, values = stage.fleet[1], stage.world.mail, {}

        async def a_reply(number):
            model.will_propose("send_reply", text=TEXT)
            await (case := stage.case(number)).say(1, f", and reply to the customer of {case.orders[0]}")
            await soon(lambda: case.cards, PATIENCE_SECONDS)
            await until_idle(stage.redis, PATIENCE_SECONDS)
            values[number] = buttons_of(case.cards[0])["approval_approve"]
            return case

        async def click_twice(case):
            for user in (case.user, LEAD):
                await stage.world.slack.click(
                    user, case.cards[0], "approval_approve", value=values[case.number]
                )

        async def ends_as(case, words):
            await soon(lambda: words in case.cards[0].all_text, PATIENCE_SECONDS)
            await click_twice(case)
            await until_idle(stage.redis, PATIENCE_SECONDS)

        before, during = await a_reply(0), await a_reply(1)

        worker.signal(signal.SIGKILL)  # the clicks wait for its successor
        await click_twice(before)
        await ends_as(before, "The mail server has taken the reply")
        assert mail.texts == [TEXT]

        mail.holds = asyncio.Event()  # the server has the mail, and the worker never hears so
        await click_twice(during)
        await soon(lambda: len(mail.received) == 2)
        worker.signal(signal.SIGKILL)
        await worker.process.wait()
        mail.holds.set()
        await ends_as(during, "may or may not have gone out")

        assert [to for to, _mail in mail.received] == [[before.email], [during.email]]
        assert worker.starts == 3
