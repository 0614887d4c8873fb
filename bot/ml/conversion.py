"""Downloads a model's weights and has them converted, once, into a folder of the user's cache."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from bot.ml.downloads import Progress, cache_dir, hub_file
from bot.runtime import child
from bot.runtime.errors import SetupError


def converted_model(
    files: Sequence[tuple[str, str]], *, converter: str, folder_name: str, label: str, progress: Progress
) -> Path:
    """The folder appears whole or not at all.

    Each file is a model and a name in it. `converter` is a module that takes the files and a folder.
    """
    folder = cache_dir() / folder_name
    if folder.is_dir():
        return folder
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            sources = [hub_file(repo, name, progress, label=label) for repo, name in files]
            progress(f"Preparing {label}")
            if cause := _convert(converter, sources, folder):
                raise SetupError(
                    f"Could not prepare {files[0][0]} in {folder.parent} ({cause}). "
                    "Check that 1 GB of memory and of disk is free, then run again."
                )
    return folder


def _convert(converter: str, sources: Sequence[Path], folder: Path) -> str | None:
    """Return the cause of a failure."""
    prefix = f"{folder.name}-draft-"
    for interrupted in folder.parent.glob(f"{prefix}*"):
        shutil.rmtree(interrupted, ignore_errors=True)
    with TemporaryDirectory(dir=folder.parent, prefix=prefix) as scratch:
        draft = Path(scratch) / folder.name
        # Converting takes several hundred megabytes, which a child process gives back.
        ran = subprocess.run(
            child.command(converter, *map(str, [*sources, draft])),
            env=child.environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if ran.returncode:
            return f"exit status {ran.returncode}: {child.last_line(ran.stderr)}"
        draft.rename(folder)
    return None
