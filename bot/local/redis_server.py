"""The Redis that runs when REDIS_URL is unset: one per data folder, alive while any process uses it."""

import asyncio
import fcntl
import hashlib
import os
import re
import shutil
import stat
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

import structlog

from bot.ml.downloads import Progress, cache_dir
from bot.runtime import child
from bot.runtime.errors import SetupError
from bot.runtime.tasks import in_daemon_thread

log = structlog.get_logger()

_OLDEST_VERSION = (7, 2)
_LONGEST_SOCKET_PATH = 100  # bytes; macOS allows 103 and Linux 107
_START_SECONDS = 120
_STOP_SECONDS = 15
_POLL_SECONDS = 0.02
_WATCH_SECONDS = 0.5
_SETTINGS = {
    "port": "0",
    "unixsocketperm": "600",
    "appendonly": "yes",
    "appendfsync": "always",  # a message is acknowledged only once it is on disk
    "save": "",
    "maxmemory-policy": "noeviction",
}


def redis_binary(progress: Progress) -> Path:
    """A recent enough Redis from PATH, else conda-forge's, installed into the cache on first use."""
    for name in ("redis-server", "valkey-server"):
        if (found := shutil.which(name)) and _version(Path(found)) >= _OLDEST_VERSION:
            return Path(found).absolute()
    try:
        prefix = cache_dir() / "redis"
        binary, complete = prefix / "bin" / "redis-server", prefix / ".complete"
        with prefix.with_suffix(".lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (complete.exists() and binary.exists()):
                progress("Downloading Redis from conda-forge")
                shutil.rmtree(prefix, ignore_errors=True)
                install(prefix)
                complete.touch()
    except OSError as error:
        raise SetupError(
            f"Could not install Redis into {error.filename or 'the cache'}: {error.strerror}. "
            "Make that folder writable, or set REDIS_URL."
        ) from error
    return binary


@asynccontextmanager
async def embedded_redis(data_dir: Path, progress: Progress) -> AsyncIterator[str]:
    """Yield the URL of this data folder's Redis. Starts it unless it runs, and again if it dies."""
    binary = await in_daemon_thread(lambda: redis_binary(progress))
    try:
        server = _Server(binary, data_dir)
        membership = server.users_file.open("ab")
    except OSError as error:
        raise SetupError(
            f"Could not keep Redis's data in {data_dir}: {error.strerror}. "
            "Set COUNTERSIGN_DATA_DIR to a folder you can write to."
        ) from error
    try:
        await server.join(membership)
        watcher = asyncio.create_task(server.keep_running())
        try:
            yield f"unix://{quote(os.fsencode(server.socket))}"
        finally:
            watcher.cancel()
    finally:
        membership.close()
        await server.wait_for_stop_if_unused()


class _Server:
    """Two file locks coordinate processes: users share one, and the running server holds the other."""

    def __init__(self, binary: Path, data_dir: Path) -> None:
        self._binary = binary
        self._folder = data_dir.resolve() / "redis"
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._server_file = self._folder / "server.lock"
        self._log_file = self._folder / "redis.log"
        self._keeper: subprocess.Popen[bytes] | None = None
        self.users_file = self._folder / "users.lock"
        self.socket = _socket_path(self._folder)

    async def join(self, membership: BinaryIO) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            if _try_lock(membership, fcntl.LOCK_SH):
                if await self._answers():
                    return
                if self._keeper and self._keeper.poll() is not None:
                    raise SetupError(
                        f"Redis stopped while starting: {self._last_words()}. "
                        f"See {self._log_file}, or set REDIS_URL to use another Redis."
                    )
                if not self._keeper:
                    self._start_unless_running()
            await asyncio.sleep(_POLL_SECONDS)
        raise SetupError(f"Redis did not answer within {_START_SECONDS} seconds. See {self._log_file}.")

    async def keep_running(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            try:
                if self._start_unless_running():
                    log.warning("embedded Redis had stopped and was started again")
            except OSError as error:
                log.error("embedded Redis cannot be started again", reason=error.strerror)

    async def wait_for_stop_if_unused(self) -> None:
        """The last one out waits, so that the folder can be moved or deleted right afterwards."""
        deadline = time.monotonic() + _STOP_SECONDS
        with suppress(OSError):
            while not _is_free(self._server_file, fcntl.LOCK_EX) and time.monotonic() < deadline:
                if self._has_other_users():
                    return
                await asyncio.sleep(_POLL_SECONDS)
        if self._keeper:
            with suppress(subprocess.TimeoutExpired):
                await asyncio.to_thread(self._keeper.wait, 1)

    def _has_other_users(self) -> bool:
        # An exclusive holder is the keeper, on its way out.
        return not _is_free(self.users_file, fcntl.LOCK_EX) and _is_free(self.users_file, fcntl.LOCK_SH)

    def _start_unless_running(self) -> bool:
        with self._server_file.open("ab") as lock:
            if not _try_lock(lock, fcntl.LOCK_EX):
                return False
            settings = {**_SETTINGS, "unixsocket": str(self.socket)}
            options = [word for name, value in settings.items() for word in (f"--{name}", value)]
            keeper = [sys.executable, "-I", "-S", str(Path(__file__).with_name("redis_keeper.py"))]
            with self._log_file.open("wb") as output:
                self._keeper = subprocess.Popen(
                    [*keeper, str(self.users_file), str(lock.fileno()), str(self._binary), *options],
                    cwd=self._folder,
                    env={
                        **child.environment(),
                        "LC_ALL": "C",
                    },  # Redis refuses a locale that is not installed
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    pass_fds=[lock.fileno()],
                    start_new_session=True,  # Ctrl-C is for the bot, which needs Redis while it shuts down
                    umask=0o077,
                )
            return True

    async def _answers(self) -> bool:
        try:
            async with asyncio.timeout(2):
                reader, writer = await asyncio.open_unix_connection(self.socket)
                try:
                    writer.write(b"PING\r\n")
                    return await reader.readline() == b"+PONG\r\n"
                finally:
                    writer.close()
        except OSError:
            return False

    def _last_words(self) -> str:
        line = child.last_line(self._log_file.read_text(errors="replace"))
        return line.partition(" # ")[2] or line


def _socket_path(folder: Path) -> Path:
    if len(os.fsencode(beside_the_data := folder / "redis.sock")) <= _LONGEST_SOCKET_PATH:
        return beside_the_data
    # Not TMPDIR: it can be long too, and every process must arrive at the same path.
    private = Path(f"/tmp/countersign-{os.getuid()}")
    private.mkdir(mode=0o700, exist_ok=True)
    found = private.lstat()
    if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
        raise SetupError(f"{private} is not private to you. Remove it, or shorten COUNTERSIGN_DATA_DIR.")
    return private / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:24]}.sock"


def _try_lock(file: BinaryIO, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _is_free(path: Path, kind: int) -> bool:
    with path.open("ab") as file:
        return _try_lock(file, kind)


def _version(binary: Path) -> tuple[int, ...]:
    try:
        output = subprocess.run([binary, "--version"], capture_output=True, text=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ()
    found = re.search(r"v=(\d+)\.(\d+)", output)
    return tuple(map(int, found.groups())) if found else ()


def install(prefix: Path, package: str = "redis-server") -> None:
    version = ".".join(map(str, _OLDEST_VERSION))
    with subprocess.Popen(
        child.command("bot.local.redis_install", str(prefix), f"{package} >={version}"),
        env=child.environment(),
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as installer:
        assert installer.stderr
        complaints = installer.stderr.read()
        installer.wait()
    if installer.returncode:
        raise SetupError(
            f"Could not download Redis from conda-forge: {child.last_line(complaints)}. "
            f"Run again, install redis-server {version} or later, or set REDIS_URL."
        )
