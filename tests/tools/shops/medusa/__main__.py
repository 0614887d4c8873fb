"""Keeps one Medusa running for the tests: `python -m tests.tools.shops.medusa`."""

import signal
from contextlib import closing, suppress

from tests.tools.shops.medusa.bench import Merchant
from tests.tools.shops.medusa.server import running_medusa

signal.signal(signal.SIGTERM, signal.default_int_handler)
with suppress(KeyboardInterrupt), running_medusa() as (url, key):
    with closing(Merchant(url, key)) as merchant:
        merchant.open_store()
    print(f"export TEST_MEDUSA_URL={url} TEST_MEDUSA_KEY={key}", flush=True)
    signal.pause()
