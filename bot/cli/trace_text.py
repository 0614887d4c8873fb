"""Traces as a terminal shows them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from bot.trace.record import Feedback, Step, Summary, Trace
from bot.trace.size import shortened
from bot.trace.telling import details, gist

if TYPE_CHECKING:
    from bot.replay import Difference

_BAR = 12
_WIDTH_IN_A_PIPE = 160
_FINE = ("ok", "allowed", "answered", "done", "pending")
# A message could otherwise move the cursor, retitle the window or reverse the line.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def row(trace: Summary) -> str:
    said = " → ".join(shortened(_line(each), 60) for each in (trace.input, trace.output) if each)
    outcome = f"{trace.kind:<7}  {trace.status:<8}  {_span(trace.seconds):>7}"
    return f"{trace.id}  {_time(trace.at)}  {outcome}  {said}"


def verdict(given: Feedback) -> str:
    return _line(
        f"{given.kind.replace('_', ' ')} by {given.user}{f': {given.comment}' if given.comment else ''}"
    )


def show(trace: Trace, feedback: Sequence[Feedback], *, full: bool) -> None:
    scrubber = _screen()
    scrubber.print(_text(f"Trace {trace.id}: {trace.kind}, {trace.status} in {_span(trace.seconds)}", "bold"))
    spent = f"{trace.input_tokens:,} in, {trace.output_tokens:,} out, cost {trace.cost.normalize():f}"
    before = {
        "When": _time(trace.at),
        "Who": trace.user,
        "Channel": trace.channel,
        "Conversation": trace.conversation,
        "About turn": trace.origin,
        "Model": " ".join(filter(None, (trace.model, trace.variant and f"(variant {trace.variant})"))),
        "Prompt version": trace.prompt_version,
        "Tokens": spent if trace.input_tokens else "",
        "Tries": str(trace.tries) if trace.tries > 1 else "",
        "Input": trace.input,
    }
    after = {
        "Output": trace.output,
        "Ended": trace.ended,
        "Feedback": "\n".join(map(verdict, feedback)),
        "Note": "It was too large, so parts were left out." if trace.cut else "",
    }
    scrubber.print(_labelled(list(before.items())), end="")
    if trace.steps:
        scrubber.print(Padding(_timeline(trace, full), (1, 0), expand=False))
    scrubber.print(_labelled(list(after.items())))


def compare(original: Trace, differences: Sequence["Difference"]) -> None:
    scrubber = _screen()
    scrubber.print()
    if not differences:
        scrubber.print(
            _text(f"No difference from trace {original.id}: same calls, answer and ending.", "bold")
        )
    for each in differences:
        scrubber.print(_text(f"{each.what}: differs", "bold"))
        for sign, colour, text in (("-", "red", each.before), ("+", "green", each.after)):
            for line in text.splitlines() or ["(none)"]:
                scrubber.print(_text(f"{sign} {line}", colour), soft_wrap=True)


def _timeline(trace: Trace, full: bool) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", no_wrap=True, style="dim")
    table.add_column(no_wrap=True, style="cyan")
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for step in trace.steps:
        title = _text(f"{step.kind} {step.name}", "bold")
        if step.status != "ok":
            title.append(f" ({step.status})", "green" if step.status in _FINE else "red")
        if not full and (line := gist(step)):
            title.append(_text(f"  {shortened(line, 300)}", "not bold"))
        took = _span(step.seconds) if step.seconds else ""
        table.add_row(f"+{_span(max(0, step.at - trace.at))}", _bar(step, trace), took, title)
        if more := [(label, text) for label, text in details(step) if full or label == "Reasoning"]:
            table.add_row("", "", "", _labelled(more))
    return table


def _bar(step: Step, trace: Trace) -> str:
    scale = _BAR / max(trace.seconds, 1e-6)
    start = min(_BAR - 1, max(0, int((step.at - trace.at) * scale)))
    length = min(_BAR - start, round(step.seconds * scale))
    return (" " * start + ("█" * length or "▏")).ljust(_BAR)


def _labelled(pairs: Sequence[tuple[str, str | None]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in pairs:
        if text:
            table.add_row(_text(label), _text(text))
    return table


def _screen() -> Console:
    return Console() if Console().is_terminal else Console(width=_WIDTH_IN_A_PIPE)


def _text(text: str, style: str = "") -> Text:
    return Text(_CONTROLS.sub("�", text), style)


def _line(text: str) -> str:
    return _CONTROLS.sub("�", " ".join(text.split()))


def _time(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S}Z"


def _span(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
