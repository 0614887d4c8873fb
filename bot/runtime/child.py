"""Python child processes that end with their parent, however it ends."""

import os
import sys
import threading
from pathlib import Path

_PACKAGE_ROOT = Path(__file__).parents[2]
_OUR_SETTINGS = ("SLACK_", "COUNTERSIGN_", "REDIS_URL")


def command(module: str, *arguments: str) -> list[str]:
    # -P keeps a folder called "bot" in the working directory from shadowing ours.
    return [sys.executable, "-P", "-m", module, *arguments]


def environment() -> dict[str, str]:
    """Ours, without the tokens and secrets that no child needs."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_OUR_SETTINGS)}
    kept["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_PACKAGE_ROOT), kept.get("PYTHONPATH")]))
    return kept


def exit_with_parent() -> None:
    """Call in the child. The parent holds our standard input open, and the system closes it at its death."""

    def wait() -> None:
        while os.read(0, 1024):
            pass
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def last_line(output: str) -> str:
    lines = output.strip().splitlines()
    return lines[-1].strip().rstrip(".") if lines else "it gave no reason"
