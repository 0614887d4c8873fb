"""`countersign scrub`: standard input to standard output, without the personal data."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import typer

from bot.config.policy import load_policy
from bot.config.settings import load_settings
from bot.privacy.detection import Span
from bot.privacy.placeholders import CANONICAL, placeholder
from bot.runtime.errors import SetupError

JSONL_HELP = 'Read one {"text": ...} a line, and write each scrubbed text with its spans.'


def scrub(jsonl: Annotated[bool, typer.Option("--jsonl", help=JSONL_HELP)] = False) -> None:
    """Replace the personal data in standard input with placeholders."""
    options = load_policy(load_settings().policy_file).privacy
    source = _decode(sys.stdin.buffer.read())
    texts = _parse_lines(source) if jsonl else [source]

    from bot.privacy.detection.detector import Detector  # takes seconds, so only once the input is good

    detector = Detector(lambda step: print(step, file=sys.stderr))
    for text in texts:
        [spans] = detector.find([text], options, frozenset())
        scrubbed = _with_placeholders(text, spans)
        if jsonl:
            record = {"text": scrubbed, "spans": [span._asdict() for span in spans]}
            scrubbed = json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS_ESCAPED) + "\n"
        # Half an emoji can only have come from a JSON escape, and goes back out as one.
        sys.stdout.buffer.write(scrubbed.encode("utf-8", "backslashreplace"))
    sys.stdout.buffer.flush()


# JSON allows these as they are, but many readers of JSON Lines end a line at them.
_LINE_BREAKS_ESCAPED = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def _decode(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SetupError(f"Line {line} of the input is not UTF-8: save it as UTF-8.") from None
    if "\0" in text:  # UTF-16 without a byte-order mark, in which nothing would be found
        line = text.count("\n", 0, text.index("\0")) + 1
        raise SetupError(f"Line {line} of the input is not UTF-8: save it as UTF-8.")
    return text


def _parse_lines(source: str) -> list[str]:
    return [_parse_line(line, number) for number, line in enumerate(source.split("\n"), 1) if line.strip()]


def _parse_line(line: str, number: int) -> str:
    fix = 'write one object a line, such as {"text": "hello"}'
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise SetupError(f"Line {number} of the input is not JSON: {fix}.") from None
    if isinstance(record, dict) and isinstance(text := record.get("text"), str):
        return text
    raise SetupError(f'Line {number} of the input has no "text" string: {fix}.')


def _with_placeholders(text: str, spans: Sequence[Span]) -> str:
    highest: Counter[str] = Counter()
    for kind, number in CANONICAL.findall(text):  # numbers that the text already uses stay its own
        highest[kind] = max(highest[kind], int(number[:9]))
    given: dict[tuple[str, str], str] = {}
    pieces, position = [], 0
    for start, end, kind in spans:
        value = kind, " ".join(text[start:end].casefold().split())
        if value not in given:
            highest[kind] += 1
            given[value] = placeholder(kind, highest[kind])
        pieces += [text[position:start], given[value]]
        position = end
    return "".join(pieces) + text[position:]
