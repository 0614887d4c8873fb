"""Real outside programs, as processes that a test starts and stops."""

import subprocess
import time
from contextlib import contextmanager

import httpx

START_SECONDS = 600


@contextmanager
def serving(command, log, is_ready, **options):
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-4000:]
            time.sleep(0.5)
        yield
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
    return done.stdout


def answers(url):
    try:
        return httpx.get(url).is_success
    except httpx.TransportError:
        return False
