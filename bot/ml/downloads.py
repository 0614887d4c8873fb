"""First-run downloads, kept in the user's cache.

huggingface_hub only supplies the user's hub settings and existing cache. Its own downloader throws away a
partial file when it is interrupted, and tells the hub about the machine.
"""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx
from filelock import FileLock
from platformdirs import user_cache_path

from bot.ml.catalogue import REVISIONS
from bot.runtime.errors import SetupError

Progress = Callable[[str], None]
"""Takes a short sentence on what is under way, from any thread."""

_RETRY_PAUSES = (0.2, 1.0, 3.0)  # seconds; the count starts again whenever the file has grown
_STALL_SECONDS = 60
_REFUSALS = {
    401: "the hub has no such public model. Check the name; a gated model needs HF_TOKEN",
    403: "the hub refuses access. Check the name; a gated model needs HF_TOKEN",
    404: "the hub has no such file. Check the name",
}


class DownloadFailed(SetupError):
    pass


class NotOnHub(DownloadFailed):
    pass


@dataclass(frozen=True)
class _Remote:
    url: str
    version: str
    size: int | None
    sha256: str | None


def cache_dir() -> Path:
    return user_cache_path("countersign", ensure_exists=True)


def hub_file(repo: str, filename: str, progress: Progress, *, label: str | None = None) -> Path:
    """Return a file of a Hugging Face model. A cached file costs no request, and a partial one is resumed.

    `label` is what progress calls it. An exception that `progress` raises ends the download.
    """
    from huggingface_hub import constants, try_to_load_from_cache

    failed = f"Could not download {filename} of {repo}"
    if {"", ".", ".."} & set(f"{repo}/{filename}".split("/")):
        raise DownloadFailed(f"{failed}: that is not a name on the hub.")
    revision = REVISIONS.get(repo, "main")  # a model that the operator chose has no pin
    try:
        target = cache_dir() / "hub" / repo / filename
        if target.exists():
            return target
        if isinstance(cached := try_to_load_from_cache(repo, filename, revision=revision), str):
            return Path(cached)
        if constants.HF_HUB_OFFLINE:
            raise DownloadFailed(f"{failed}: HF_HUB_OFFLINE is set. Unset it for the first run.")
        endpoint = os.environ.get("HF_ENDPOINT", constants.ENDPOINT).rstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        progress(doing := f"Downloading {label or repo}")
        with FileLock(f"{target}.lock"):
            if not target.exists():
                url = f"{endpoint}/{quote(repo)}/resolve/{revision}/{quote(filename)}"
                _download(url, target, lambda extent: progress(f"{doing}: {extent}"))
        return target
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        why = _REFUSALS.get(status, f"the hub answered {status}. Run again to resume")
        raise (NotOnHub if status == 404 else DownloadFailed)(f"{failed}: {why}.") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise DownloadFailed(f"{failed}: {_network_trouble(error)}. Run again to resume.") from error
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise DownloadFailed(f"{failed}: {error.strerror or error}{where}. Run again to resume.") from error


def _download(url: str, target: Path, report: Progress) -> None:
    from huggingface_hub import get_token

    headers = {"User-Agent": "countersign", "Accept-Encoding": "identity"}
    if token := get_token():
        headers["Authorization"] = f"Bearer {token}"  # httpx drops it on a redirect to another host
    stall = max(_STALL_SECONDS, float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", 0)))
    with httpx.Client(
        headers=headers, follow_redirects=True, timeout=httpx.Timeout(stall, connect=15)
    ) as http:
        partial, furthest, failures = None, 0, 0
        while True:
            try:
                remote = _describe(http, url)
                partial = _partial_file(target, remote)
                _fetch_rest(http, remote, partial, report)
                break
            except httpx.HTTPError as error:
                if partial and (size := partial.stat().st_size) > furthest:
                    furthest, failures = size, 0
                if failures == len(_RETRY_PAUSES) or not _may_pass(error):
                    raise
                time.sleep(_RETRY_PAUSES[failures])
                failures += 1
    if not _is_intact(partial, remote):
        partial.unlink()
        raise OSError("the file arrived damaged and was discarded")
    partial.replace(target)


def _describe(http: httpx.Client, url: str) -> _Remote:
    response = http.head(url).raise_for_status()
    # For a large file the hub gives the checksum with its redirect; the storage behind has its own ETag.
    linked = next(
        (tag for hop in (*response.history, response) if (tag := hop.headers.get("X-Linked-ETag"))), ""
    )
    checksum = re.search(r"\b[0-9a-f]{64}\b", linked)
    size = response.headers.get("Content-Length")
    version = f"{linked or response.headers.get('ETag')} {size}"
    return _Remote(url, version, int(size) if size else None, checksum[0] if checksum else None)


def _partial_file(target: Path, remote: _Remote) -> Path:
    """Named after the version, so that halves of two different uploads are never joined."""
    version = hashlib.sha256(remote.version.encode()).hexdigest()[:12]
    partial = target.with_name(f"{target.name}.partial-{version}")
    for other in target.parent.iterdir():
        if other != partial and other.name.startswith(f"{target.name}.partial-"):
            other.unlink()
    partial.touch()
    return partial


def _fetch_rest(http: httpx.Client, remote: _Remote, partial: Path, report: Progress) -> None:
    have = partial.stat().st_size if remote.size else 0
    if remote.size:
        if have >= remote.size:
            return
        if (needed := remote.size - have) > shutil.disk_usage(partial.parent).free:
            raise OSError(f"it needs {_readable(needed)} of free space in {cache_dir()}")
    with http.stream("GET", remote.url, headers={"Range": f"bytes={have}-"} if have else None) as response:
        resumed = response.raise_for_status().status_code == httpx.codes.PARTIAL_CONTENT
        with partial.open("ab" if resumed else "wb") as file:
            said = ""
            for chunk in response.iter_bytes():
                file.write(chunk)
                if (extent := _extent(file.tell(), remote.size)) != said:
                    report(said := extent)
            if remote.size and file.tell() < remote.size:
                raise httpx.ReadError("the file ended early")


def _is_intact(partial: Path, remote: _Remote) -> bool:
    if not remote.sha256:
        return remote.size in (None, partial.stat().st_size)
    with partial.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == remote.sha256


def _may_pass(error: httpx.HTTPError) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code == httpx.codes.TOO_MANY_REQUESTS
    return True


def _network_trouble(error: Exception) -> str:
    match error:
        case httpx.ConnectError() | httpx.ConnectTimeout():
            return f"no connection to {error.request.url.host} ({error or 'timed out'})"
        case httpx.TimeoutException():
            return f"{error.request.url.host} stopped sending"
        case httpx.NetworkError() | httpx.RemoteProtocolError():
            return "the connection was cut"
    return str(error).rstrip(".")


def _extent(have: int, size: int | None) -> str:
    return f"{100 * have // size}% of {_readable(size)}" if size else f"{have // 10**6} MB so far"


def _readable(size: int) -> str:
    if size >= 10**9:
        return f"{size / 10**9:.1f} GB"
    return f"{size / 10**6:.0f} MB" if size >= 10**6 else f"{size / 10**3:.0f} kB"
