"""A run, or two side by side, as plain text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from bot.evals.metrics import Figures, by_tag, figures, outcomes
from bot.evals.results import Attempt, Run
from bot.runtime.errors import SetupError

_LONGEST_QUOTE = 400

Table = list[list[str]]  # its first row and its first column are headings


@dataclass(frozen=True)
class Comparison:
    """Of the scenarios that both runs have."""

    table: Table
    better: dict[str, list[str]]  # scenarios, by side
    left_out: int


def table_of(run: Run) -> Table:
    overall = figures(run.attempts)
    k = max(overall.pass_k)
    rows = {"all": overall} | by_tag(run.attempts)
    return [["", *_cells(overall, k)], *([name, *_cells(row, k).values()] for name, row in rows.items())]


def describe_run(run: Run) -> str:
    overall = figures(run.attempts)
    passed = sum(attempt.passed for attempt in run.attempts)
    lines = [
        *(line for attempt in run.attempts if not attempt.passed for line in _failure(attempt)),
        f"{run.model}: {passed} of {len(run.attempts)} passed{'' if run.finished else ' (cut short)'}",
        *_aligned(table_of(run)),
        "Steps, tokens and cost are means for a scenario. Times are for a message.",
        f"The evidence check sent back {overall.sent_back} of {overall.replies} replies.",
    ]
    if max(overall.pass_k) > 1:
        lines.append("  ".join(f"pass^{each} {share:.1%}" for each, share in overall.pass_k.items()))
    return "\n".join(lines)


def describe_comparison(first: Run, second: Run) -> str:
    comparison = compare(first, second)
    lines = _aligned(comparison.table)
    lines += [f"Better in {side}: {', '.join(names)}" for side, names in comparison.better.items() if names]
    if comparison.left_out:
        lines.append(f"Left out, as only one run has them: {comparison.left_out}")
    return "\n".join(lines)


def compare(first: Run, second: Run) -> Comparison:
    ours, theirs = outcomes(first.attempts), outcomes(second.attempts)
    shared = [name for name in ours if name in theirs]
    if not shared:
        raise SetupError("The two runs have no scenario in common.")
    a, b = ([each for each in run.attempts if each.scenario in shared] for run in (first, second))
    k = min(max(figures(a).pass_k), max(figures(b).pass_k))
    cells_a, cells_b, tags_b = _cells(figures(a), k), _cells(figures(b), k), by_tag(b)
    table = [["", f"A: {first.model}", f"B: {second.model}"]]
    table += [[name, cells_a[name], cells_b[name]] for name in cells_a]
    table += [
        [f"completion, {tag}", _share(row.completion), _share(tags_b[tag].completion)]
        for tag, row in by_tag(a).items()
        if tag in tags_b
    ]
    better = {
        side: [name for name in shared if fmean(ahead[name]) > fmean(behind[name])]
        for side, ahead, behind in (("A", ours, theirs), ("B", theirs, ours))
    }
    return Comparison(table, better, len(ours.keys() ^ theirs.keys()))


def _cells(row: Figures, k: int) -> dict[str, str]:
    return {
        "scenarios": str(row.scenarios),
        "completion": _share(row.completion),
        **({f"pass^{k}": _share(row.pass_k[k])} if k > 1 else {}),
        "tools": _share(row.tool_accuracy),
        "arguments": _share(row.argument_accuracy),
        "sent back": _share(row.sent_back / row.replies if row.replies else None),
        "steps": f"{row.steps:.1f}",
        "tokens in/out": f"{row.input_tokens:.0f}/{row.output_tokens:.0f}",
        "cost": f"{row.cost:.4f}",
        "median": _time(row.median_seconds),
        "p95": _time(row.p95_seconds),
    }


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def _time(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds:.2f} s"


def _aligned(table: Sequence[Sequence[str]]) -> list[str]:
    first, *others = (max(map(len, column)) for column in zip(*table, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, others)]) for name, *cells in table]


def _failure(attempt: Attempt) -> Iterator[str]:
    yield f"FAIL {attempt.scenario}"
    for exchange in attempt.exchanges:
        if failed := [check for check in exchange.checks if not check.passed]:
            yield f"  {_quoted(exchange.action)}"
        for happened in dict.fromkeys(check.happened for check in failed):
            yield from (f"    expected: {each.expected}" for each in failed if each.happened == happened)
            yield f"    happened: {_quoted(happened)}"
    yield ""


def _quoted(text: str) -> str:
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return line if len(line) <= _LONGEST_QUOTE else f"{line[:_LONGEST_QUOTE]}…"
