"""Options, imports and the files prepared on first run."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError

from bot.ml import conversion
from bot.privacy.detection import DetectionOptions, assets
from bot.privacy.detection.detector import Detector
from bot.runtime.errors import SetupError


def python(source):
    return subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"patterns": {"loyalty": "("}}, "loyalty is not a regular expression"),
        ({"patterns": {"loyalty": r"\d*"}}, "loyalty matches empty text"),
        ({"patterns": {"loyalty card": r"\d+"}}, "letters and underscores"),
        ({"alow": []}, "Extra inputs"),
    ],
)
def test_a_wrong_option_is_named(options, complaint):
    with pytest.raises(ValidationError, match=complaint):
        DetectionOptions(**options)


def test_importing_the_package_loads_no_heavy_library():
    loaded = python("import sys, bot.privacy.detection; print(*sys.modules)").split()
    assert {"presidio_analyzer", "spacy", "onnxruntime"}.isdisjoint(loaded)


@pytest.mark.usefixtures("detector")
def test_a_later_run_uses_no_network():
    output = python("""
import sys
def report(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print(event)
        raise OSError("no network in this test")
sys.addaudithook(report)
from bot.privacy.detection import DetectionOptions
from bot.privacy.detection.detector import Detector
print(len(Detector(print).find(["ask tomasz at tw@example.com"], DetectionOptions(), frozenset())[0]))
""")
    assert output == "2\n"


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "cache_dir", lambda: tmp_path)
    return tmp_path


@pytest.mark.long
def test_two_first_runs_at_once_prepare_the_files_once(empty_cache):
    steps = []
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(assets.prepared_assets, [steps.append] * 2)
    assert first == second == empty_cache / assets.FOLDER
    assert (first / assets.GRAPH).is_file()
    assert sum(step.startswith("Preparing") for step in steps) == 1


def test_a_failed_conversion_says_so_and_leaves_no_folder(empty_cache, monkeypatch):
    broken = empty_cache / "broken"
    broken.write_text("not a model")
    monkeypatch.setattr(conversion, "hub_file", lambda *_, **__: broken)
    with pytest.raises(SetupError, match="Could not prepare"):
        assets.prepared_assets(print)
    assert not any(path.is_dir() for path in empty_cache.iterdir())


def test_damaged_files_are_named_with_the_fix(empty_cache):
    (empty_cache / assets.FOLDER).mkdir()
    with pytest.raises(SetupError, match="delete that folder"):
        Detector(print)
