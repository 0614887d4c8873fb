import hashlib
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bot.ml import downloads
from bot.ml.catalogue import EMBEDDING_MODEL, ENGLISH_MODEL, LANGUAGE_MODEL, NAME_MODEL, RERANKING_MODEL
from bot.ml.downloads import DownloadFailed, hub_file

WEIGHTS = random.Random(1).randbytes(2_000_000)


class Hub(BaseHTTPRequestHandler):
    """Redirects to its storage, as the real hub does for a large file."""

    def do_HEAD(self):
        self.answer(with_body=False)

    def do_GET(self):
        self.answer(with_body=True)

    def answer(self, with_body):
        hub = self.server
        hub.requests.append(self.headers)
        hub.paths.append(self.path)
        if hub.status != 200:
            return self.begin(hub.status, {})
        if self.path != "/storage":
            return self.begin(302, {"Location": "/storage", "X-Linked-ETag": f'"{hub.checksum}"'})
        wanted = self.headers.get("Range") if hub.ranges else None
        body = hub.content[int(wanted[6:-1]) if wanted else 0 :]
        self.begin(206 if wanted else 200, {"Content-Length": len(body)})
        if with_body:
            body = body[: hub.cuts.pop(0)] if hub.cuts else body
            hub.sent += len(body)
            self.wfile.write(body)
        return None

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


def publish(hub, content):
    hub.content, hub.checksum = content, hashlib.sha256(content).hexdigest()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.cuts, server.sent, server.status, server.ranges = [], [], 0, 200, True
        server.paths = []
        publish(server, WEIGHTS)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("huggingface_hub.get_token", lambda: None)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setattr(downloads, "cache_dir", lambda: tmp_path)
        monkeypatch.setattr(downloads, "_RETRY_PAUSES", (0, 0))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def fetch(progress=lambda _: None):
    return hub_file("acme/tiny", "onnx/model.bin", progress, label="the model").read_bytes()


def break_off_halfway(hub):
    hub.cuts = [1_000_000, 0, 0]
    with pytest.raises(DownloadFailed, match=r"model.bin of acme/tiny: the connection was cut. Run again"):
        fetch()


def test_progress_counts_up_and_a_cached_file_costs_no_request(hub):
    said = []
    assert fetch(said.append) == WEIGHTS
    assert len(said) > 5
    assert said[-1] == "Downloading the model: 100% of 2 MB"
    assert {request["User-Agent"] for request in hub.requests} == {"countersign"}

    hub.requests.clear()
    assert fetch() == WEIGHTS
    assert hub.requests == []


@pytest.mark.parametrize(
    "repo", [NAME_MODEL, EMBEDDING_MODEL, RERANKING_MODEL, ENGLISH_MODEL, LANGUAGE_MODEL]
)
def test_our_own_models_are_fetched_at_a_fixed_commit(hub, repo):
    hub_file(repo, "model.bin", lambda _: None)
    assert re.fullmatch(f"/{repo}/resolve/[0-9a-f]{{40}}/model.bin", hub.paths[0])


def test_a_flaky_connection_is_resumed_without_help(hub):
    hub.cuts = [300_000] * 5
    assert fetch() == WEIGHTS
    assert hub.sent == len(WEIGHTS)


def test_a_second_run_fetches_only_the_rest(hub):
    break_off_halfway(hub)
    assert fetch() == WEIGHTS
    assert hub.sent == len(WEIGHTS)


def test_a_server_that_cannot_resume_sends_it_all_again(hub):
    break_off_halfway(hub)
    hub.ranges = False
    assert fetch() == WEIGHTS


def test_a_file_that_changed_meanwhile_is_not_joined_to_the_old_half(hub, tmp_path):
    break_off_halfway(hub)
    publish(hub, WEIGHTS[::-1])
    assert fetch() == WEIGHTS[::-1]
    assert list(tmp_path.rglob("*.partial-*")) == []


def test_a_damaged_file_is_not_kept(hub):
    hub.content = bytes(len(WEIGHTS))
    with pytest.raises(DownloadFailed, match="damaged"):
        fetch()
    hub.content = WEIGHTS
    assert fetch() == WEIGHTS


def test_two_at_once_download_once(hub):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: fetch(), range(2))) == [WEIGHTS, WEIGHTS]
    assert hub.sent == len(WEIGHTS)


@pytest.mark.parametrize(("status", "why"), [(404, "no such file"), (403, "HF_TOKEN"), (503, "answered 503")])
def test_a_refusal_is_explained(hub, status, why):
    hub.status = status
    with pytest.raises(DownloadFailed, match=why):
        fetch()


def test_a_hub_that_is_down_is_named(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(DownloadFailed, match=r"no connection to 127\.0\.0\.1"):
        fetch()


def test_a_full_disk_is_noticed_before_the_download(hub, monkeypatch, tmp_path):
    full = downloads.shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr("shutil.disk_usage", lambda _: full)
    with pytest.raises(DownloadFailed, match="needs 2 MB of free space"):
        fetch()
    assert hub.sent == 0
