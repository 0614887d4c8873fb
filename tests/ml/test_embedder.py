import asyncio
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from bot.ml import conversion
from bot.ml.downloads import DownloadFailed
from bot.ml.embedding import Embedder, EmbedderUnavailable, loader
from bot.ml.embedding import embedder as loading
from bot.ml.embedding.assets import prepared_model
from bot.ml.warmup import SCRUBBER, Warmup
from bot.runtime.errors import SetupError


async def test_a_translation_is_nearer_than_another_subject(embedder):
    texts = ["The parcel is late.", "包裹迟到了。", "She likes green tea.", "", "long " * 5000, "\ud83d"]
    vectors = await embedder.embed(texts)

    assert (vectors.dtype, vectors.shape) == (np.float32, (6, 384))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > 0.7 > 0.3 > vectors[0] @ vectors[2]
    assert np.array_equal((await embedder.embed(texts[:1]))[0], vectors[0])
    assert (await embedder.embed([])).shape == (0, 384)


async def test_words_are_put_together_from_their_pieces(embedder):
    words = await embedder.embed_words("Unboxed headphones, 可以!")
    assert [word for word, _ in words] == ["Unboxed", "headphones", "可以"]


async def test_callers_do_not_wait_for_a_slow_download_which_goes_on(embedder, monkeypatch):
    arrived = threading.Event()
    monkeypatch.setattr(loader, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(loading, "prepared_model", lambda say: arrived.wait(20) and prepared_model(say))
    slow = Embedder(print)

    with pytest.raises(EmbedderUnavailable, match="still loading"):
        await slow.embed(["hello"])
    arrived.set()
    await slow.start()
    assert np.array_equal(await slow.embed(["hello"]), await embedder.embed(["hello"]))


async def test_its_download_waits_for_the_privacy_filters(embedder, monkeypatch):
    said, warmup = [], Warmup(print)
    warmup.expect(SCRUBBER)
    monkeypatch.setattr(loading, "is_prepared", lambda: False)
    monkeypatch.setattr(loading, "prepared_model", lambda say: say("Downloading") or prepared_model(say))
    waiting = Embedder(said.append, download_after=lambda: warmup.started(SCRUBBER))

    starting = asyncio.create_task(waiting.start())
    await asyncio.sleep(0.1)
    assert (said, waiting.is_at_hand) == ([], False)
    await warmup.start(SCRUBBER, lambda: asyncio.sleep(0))
    await starting
    assert said == ["Downloading"]


async def test_a_failure_is_reported_once_and_tried_again_later(monkeypatch):
    def offline(_):
        raise DownloadFailed("There is no connection.")

    monkeypatch.setattr(loading, "prepared_model", offline)
    monkeypatch.setattr(loader, "RETRY_SECONDS", 0.3)
    broken = Embedder((said := []).append)

    for pause, reports in ((0, 1), (0, 1), (0.35, 2)):
        await asyncio.sleep(pause)
        with pytest.raises(EmbedderUnavailable, match="no connection"):
            await broken.embed(["hello"])
        assert said == ["Searching by keywords only. There is no connection."] * reports


async def test_damaged_files_are_named(monkeypatch, tmp_path):
    monkeypatch.setattr(loading, "prepared_model", lambda _: tmp_path)
    with pytest.raises(EmbedderUnavailable, match=f"Delete {tmp_path}"):
        await Embedder(print).start()


async def test_closing_ends_a_download(monkeypatch):
    ended = threading.Event()

    def endless(progress):
        try:
            while True:
                progress("Downloading")
                time.sleep(0.01)
        finally:
            ended.set()

    monkeypatch.setattr(loading, "prepared_model", endless)
    downloading = Embedder(lambda _: None)
    starting = asyncio.create_task(downloading.start())
    await asyncio.sleep(0.03)
    await downloading.close()

    with pytest.raises(EmbedderUnavailable, match="closed"):
        await starting
    assert ended.wait(5)


def test_a_failed_conversion_leaves_no_folder(monkeypatch, tmp_path):
    (weights := tmp_path / "weights").write_text("not weights")
    (cache := tmp_path / "cache").mkdir()
    monkeypatch.setattr(conversion, "cache_dir", lambda: cache)
    monkeypatch.setattr(conversion, "hub_file", lambda *_, **__: weights)

    with pytest.raises(SetupError, match="Could not prepare"):
        prepared_model(print)
    assert not any(path.is_dir() for path in cache.iterdir())


def test_importing_loads_no_heavy_library():
    source = "import sys, bot.knowledge; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, check=True).stdout
    assert not {"onnxruntime", "onnx", "sentencepiece", "pdfplumber", "openpyxl", "bs4"} & set(loaded.split())
