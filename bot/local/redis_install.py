"""Installs conda-forge's Redis into a folder. A child process, so that the solver's memory is given back."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve

from bot.runtime.child import exit_with_parent


async def install_redis(prefix: Path, spec: str) -> None:
    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        records = await solve(
            ["conda-forge"],
            [spec],
            gateway=Gateway(cache_dir=Path(scratch, "index")),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(records, prefix, cache_dir=Path(scratch, "packages"), show_progress=False)


if __name__ == "__main__":
    exit_with_parent()
    try:
        asyncio.run(install_redis(Path(sys.argv[1]), sys.argv[2]))
    except Exception as error:
        print(" ".join(str(error).split())[:300], file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # rattler's threads can crash an interpreter that is shutting down
