"""`countersign serve`, for a fault run: its shop is across HTTP, and a guard can be taken out of it."""

import os
import pickle
import signal
import time
from dataclasses import replace

import aiohttp

from bot import cli
from bot.approvals import execution
from bot.handlers.dispatch import Dispatcher
from bot.inbox import lease as tenure
from bot.inbox import scripts
from tools import ShopUnavailable
from tools.shops import connectors
from tools.shops.builtin import BuiltinShop

POISON = "this message crashes the worker"


class RemoteShop:
    def __init__(self, data_dir):
        same_kind = BuiltinShop(data_dir)
        keyed = same_kind.abilities.idempotent_changes - set(os.environ["FAULTS_UNKEYED"].split(","))
        self.currency = same_kind.currency
        self.abilities = replace(same_kind.abilities, idempotent_changes=keyed)

    async def close(self):
        pass

    def __getattr__(self, method):
        async def call(*arguments):
            url = f"{os.environ['FAULTS_SHOP_URL']}/{method}"
            try:
                async with aiohttp.request("POST", url, data=pickle.dumps(arguments)) as response:
                    response.raise_for_status()
                    result = pickle.loads(await response.read())
            except aiohttp.ClientError:
                raise ShopUnavailable from None
            if isinstance(result, Exception):
                raise result
            return result

        return call


def crash_on_poison():
    handle = Dispatcher.handle

    async def handle_or_die(self, work):
        if POISON in getattr(work.job, "text", ""):
            os.kill(os.getpid(), signal.SIGKILL)
        await handle(self, work)

    Dispatcher.handle = handle_or_die


def remove(line):
    holders = [name for name, text in vars(scripts).items() if name.isupper() and line in text]
    assert holders, line
    for name in holders:
        setattr(scripts, name, getattr(scripts, name).replace(line, ""))


def without_fencing():
    remove("if redis.call('GET', lease) ~= token then return redis.error_reply('FENCED') end")
    tenure.Term.until = property(lambda _: time.monotonic() + 3600, lambda *_: None)  # the holder's own half


def without_dedupe():
    remove("if not redis.call('SET', seen, 1, 'NX', 'EX', seen_seconds) then return 0 end")


if __name__ == "__main__":
    connectors.BuiltinShop = RemoteShop
    if not os.environ.get("FAULTS_FULL_WAITS"):
        execution.WRITE_SECONDS, execution.GRACE_SECONDS = 5, 16  # in place of 30 and 60, for a shorter run
    crash_on_poison()
    if guard := os.environ.get("FAULTS_WITHOUT"):
        {"fencing": without_fencing, "dedupe": without_dedupe}[guard]()
    cli.main()
