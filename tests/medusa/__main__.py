"""Keeps one Medusa running, so that the tests need not start their own: `python -m tests.medusa`."""

import signal
from contextlib import closing, suppress

from tests.medusa.bench import Merchant
from tests.medusa.server import running_medusa

signal.signal(signal.SIGTERM, signal.default_int_handler)
with suppress(KeyboardInterrupt), running_medusa() as (url, key):
    with closing(Merchant(url, key)) as merchant:
        merchant.open_store()
    print(f"export TEST_MEDUSA_URL={url} TEST_MEDUSA_KEY={key}", flush=True)
    signal.pause()
