"""A real Karrio. It is installed and migrated on first use, under the user's cache, in some minutes."""

import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
from filelock import FileLock

from bot.ml.downloads import cache_dir
from tests.support.office import free_port
from tests.support.serving import answers, run, serving

VERSION = "2026.1.32"
# Not `documents`, which fetches a style sheet when it is imported.
SERVER = ("core", "manager", "proxy", "events", "graph", "orders", "pricing", "data")
PACKAGES = ["karrio", "karrio-generic", "karrio-server", *(f"karrio-server-{each}" for each in SERVER)]
NEW_TOKEN = """
from django.contrib.auth import get_user_model
from karrio.server.user.models import Token
user = get_user_model().objects.create_superuser("desk@example.com", "only-for-tests")
print(Token.objects.create(user=user).key)
"""
# It needs no account, and its label is no real postage.
CARRIER = {
    "carrier_name": "generic",
    "carrier_id": "pigeon_post",
    "credentials": {"display_name": "Pigeon Post", "custom_carrier_name": "pigeon_post"},
}


@contextmanager
def running_karrio():
    """Yields the address and an API key."""
    home, port = _installed_karrio(), free_port()
    url, key = f"http://127.0.0.1:{port}", (home / "token").read_text()
    with tempfile.TemporaryDirectory(prefix="karrio-") as name:
        folder = Path(name)
        shutil.copy(home / "db.sqlite3", folder)
        start = [home / "venv" / "bin" / "karrio", "runserver", "--noreload", f"127.0.0.1:{port}"]
        with serving(start, folder / "karrio.log", lambda: answers(url), **_in(folder)):
            headers = {"Authorization": f"Token {key}"}
            httpx.post(f"{url}/v1/connections", json=CARRIER, headers=headers, timeout=60).raise_for_status()
            yield url, key


def _installed_karrio():
    home = cache_dir() / f"karrio-{VERSION}"
    programs = home / "venv" / "bin"
    with FileLock(f"{home}.lock"):
        if not (home / "token").exists():
            run([sys.executable, "-m", "venv", home / "venv"])
            run([programs / "python", "-m", "pip", "install", *(f"{each}=={VERSION}" for each in PACKAGES)])
            (home / "db.sqlite3").unlink(missing_ok=True)
            run([programs / "karrio", "migrate"], **_in(home))
            made = run([programs / "karrio", "shell", "-c", NEW_TOKEN], **_in(home))
            (home / "token").write_text(made.split()[-1])
    return home


def _in(folder):
    settings = {
        "SECRET_KEY": "only-for-tests",
        "DATABASE_NAME": "db.sqlite3",
        "WORKER_IMMEDIATE_MODE": "true",
    }
    return {"cwd": folder, "env": {"PATH": os.environ["PATH"], "WORK_DIR": str(folder), **settings}}
