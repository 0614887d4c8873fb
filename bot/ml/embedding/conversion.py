"""Downloads a model's weights and has them converted, once, into a folder of the user's cache."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from bot.ml.downloads import Progress, cache_dir, hub_file
from bot.runtime.errors import SetupError


def converted_model(
    repo: str, *, files: Sequence[str], converter: str, folder_name: str, label: str, progress: Progress
) -> Path:
    """The folder appears whole or not at all. `converter` is a module that takes the files and a folder."""
    folder = cache_dir() / folder_name
    if folder.is_dir():
        return folder
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            sources = [hub_file(repo, name, progress, label=label) for name in files]
            progress(f"Preparing {label}")
            if cause := _convert(converter, sources, folder):
                raise SetupError(
                    f"Could not prepare {repo} in {folder.parent} ({cause}). "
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
        child = subprocess.run(
            [sys.executable, "-P", "-m", converter, *sources, draft],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if child.returncode:
            return child.stderr.strip().rpartition("\n")[2] or f"exit status {child.returncode}"
        draft.rename(folder)
    return None
