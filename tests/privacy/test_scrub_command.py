import json

import pytest
import typer
from typer.testing import CliRunner

from bot.cli.scrub import scrub
from bot.runtime.errors import SetupError


@pytest.fixture
def run(detector, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def loaded(progress):
        progress("Loading")
        return detector

    monkeypatch.setattr("bot.privacy.detection.detector.Detector", loaded)
    app = typer.Typer()
    app.command()(scrub)

    def run(data, *arguments):
        return CliRunner().invoke(app, arguments, input=data, catch_exceptions=False).stdout_bytes

    return run


def test_one_value_keeps_one_placeholder_and_the_rest_is_unchanged(run):
    text = "\ufeffa@example.com wrote to b@example.com\r\nabout #W2378156 → A@Example.com"
    assert run(text.encode()).decode() == "[EMAIL_1] wrote to [EMAIL_2]\r\nabout #W2378156 → [EMAIL_1]"


def test_a_placeholder_in_the_input_keeps_its_number_to_itself(run):
    assert run(b"[EMAIL_1] is not a@example.com") == b"[EMAIL_1] is not [EMAIL_2]"


def test_json_lines_give_offsets_in_characters(run):
    lines = '\ufeff{"id": 7, "text": "😬\\r\\na@example.com"}\r\n\r\n{"text": "fine\u2028\\ud83d"}'
    assert [json.loads(line) for line in run(lines.encode(), "--jsonl").decode().splitlines()] == [
        {"text": "😬\r\n[EMAIL_1]", "spans": [{"start": 3, "end": 16, "type": "EMAIL"}]},
        {"text": "fine\u2028\ud83d", "spans": []},
    ]


def test_the_operators_options_apply(run, tmp_path):
    (tmp_path / "countersign.toml").write_text(
        "[privacy]\nallow = ['help@example.com']\npatterns.loyalty = 'LOY-\\d+'\n"
    )
    assert run(b"LOY-20441 wrote to help@example.com") == b"[LOYALTY_1] wrote to help@example.com"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (b"a@example.com", "is not JSON"),
        (b'["a@example.com"]', 'has no "text" string'),
        (b'{"text": 5}', 'has no "text" string'),
        (b'{"text": "caf\xe9"}', "is not UTF-8"),
        ('{"text": "hi"}'.encode("utf-16-le"), "is not UTF-8"),
    ],
)
def test_a_bad_line_is_named_and_not_quoted(run, line, complaint):
    with pytest.raises(SetupError, match=f"Line 2 of the input {complaint}") as raised:
        run(b'{"text": "fine"}\n' + line, "--jsonl")
    assert "example.com" not in str(raised.value)
