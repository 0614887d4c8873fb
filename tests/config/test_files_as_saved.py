"""`.env` and `countersign.toml` as editors save them and people type them."""

from pathlib import Path

import pytest

from bot.config.policy import load_policy
from bot.config.settings import load_settings
from bot.runtime.errors import SetupError

ENV = "COUNTERSIGN_STAFF=U1,U2\n# Café\n\nCOUNTERSIGN_MODEL=big\n"
TOML = '[agent]\n# Café\ninstructions = """\nBe brief.\nBe kind."""\n'


def read(name, content):
    Path(name).write_bytes(content)
    settings = load_settings()
    return settings.staff, settings.model, load_policy(settings.policy_file).agent.instructions


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_byte_order_mark_and_line_endings_change_nothing(encoding, newline):
    Path(".env").write_text(ENV.rstrip(), encoding, newline=newline)
    content = TOML.rstrip().replace("\n", newline).encode(encoding)
    assert read("countersign.toml", content) == (("U1", "U2"), "big", "Be brief.\nBe kind.")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize(("name", "text"), [(".env", ENV), ("countersign.toml", TOML)])
def test_another_encoding_is_refused_with_the_fix(name, text, encoding):
    with pytest.raises(SetupError, match=f"^{name} is not UTF-8 text: save it as UTF-8"):
        read(name, text.encode(encoding))


@pytest.mark.parametrize(
    "line",
    [
        'COUNTERSIGN_STAFF="U1',
        "COUNTERSIGN_STAFF: U1",
        "set COUNTERSIGN_STAFF=U1",
        "U2",
        "\u200bCOUNTERSIGN_STAFF=U1",
    ],
)
def test_a_line_that_would_be_skipped_stops_the_start_instead_of_letting_everyone_in(line):
    with pytest.raises(SetupError, match=r"^\.env, line 3, can't be read"):
        read(".env", f"COUNTERSIGN_MODEL=big\r\n\r\n{line}\r\n".encode())
