"""Scores the detector beside stock Presidio. Argument: the folder that holds pii/ and languages/."""

import argparse
import hashlib
import json
import re
import runpy
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import psutil  # type: ignore[import-untyped]

from bot.privacy.detection import DetectionOptions, Span

Find = Callable[[str], Sequence[Span]]
Case = dict[str, Any]

STOCK_MODEL = "en_core_web_sm"
OWN_LINES = Path(__file__).parents[1] / "tests" / "privacy"
ROUNDS = 3
LONGEST_MESSAGE = 12_000
AWKWARD_TEXTS = {
    "prose": "The parcel left our warehouse on Monday and should reach Tomasz Wren by Friday. ",
    "unknown words": "zorvik qelmat brunvald ",
    "one word": "a",
    "digits": "1",
    "spaced digits": "1 ",
    "homes": "living in Reno, ",
    "item ids": "call, wants 4155550132 ",
    "plus signs": "+1 ",
    "at signs": "a.b@",
    "colons": "a:",
    "initials": "A. ",
    "titles": "Mr Dr ",
    "streets": "1 Elm Road ",
    "units": "Apt 1, ",
    "bank codes": "de11 ",
    "line breaks": "\n ",
    "surnames": "王",
    "Spanish": "hola que tal ",
    "Russian streets": "ул. Ленина ",
    "Korean names": "김민수 ",
    "Japanese towns": "ぁ市1-",
    "escapes": "%40",
    "house numbers": "路1号",
}


def is_held_out(case: Case) -> bool:
    """Half of the lines in many languages, which are not for tuning the recognizers."""
    return bool(hashlib.sha256(case["text"].encode()).digest()[-2] % 2)


def read_cases(folder: Path) -> list[Case]:
    with (folder / "dev.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def labelled(marked: str) -> Case:
    """«Personal data» and ‹what must be kept› are marked in the text. A model wrote and labelled it."""
    keep = re.findall("‹(.*?)›", marked)
    marked = re.sub("[‹›]", "", marked).replace("\\n", "\n")
    spans = [
        {"start": mark.start() - 2 * n, "end": mark.end() - 2 * n - 2, "type": "any"}
        for n, mark in enumerate(re.finditer("«[^»]*»", marked))
    ]
    return {
        "id": marked,
        "source": "support",
        "text": re.sub("[«»]", "", marked),
        "spans": spans,
        "keep": keep,
    }


def support_lines() -> list[Case]:
    lines = (OWN_LINES / "support_lines.txt").read_text(encoding="utf-8").splitlines()
    return [
        labelled(marked) | {"lang": language}
        for language, _, marked in (line.partition(" ") for line in lines)
    ]


def english_lines() -> list[Case]:
    lines = (OWN_LINES / "english_lines.txt").read_text(encoding="utf-8").splitlines()
    return [labelled(line) | {"lang": "en"} for line in lines]


def load_countersign() -> Find:
    started = time.perf_counter()
    from bot.privacy.detection.detector import Detector

    detector = Detector(print)
    print(f"Loaded in {time.perf_counter() - started:.1f} s; {resident_megabytes()} MB resident")
    options, vocabulary = DetectionOptions(), frozenset[str]()
    return lambda text: detector.find([text], options, vocabulary)[0]


def load_stock() -> Find:
    import spacy
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    if not spacy.util.is_package(STOCK_MODEL):  # Presidio would download it unasked
        raise SystemExit(f"{STOCK_MODEL} is not installed: docs/detection.md says how to get it.")
    defaults = NlpEngineProvider()
    defaults.nlp_configuration["models"] = [{"lang_code": "en", "model_name": STOCK_MODEL}]
    engine = AnalyzerEngine(nlp_engine=defaults.create_engine())
    return lambda text: [Span(hit.start, hit.end, hit.entity_type) for hit in engine.analyze(text, "en")]


def resident_megabytes() -> int:
    return int(psutil.Process().memory_info().rss / 1e6)


def cpu_milliseconds(find: Find, texts: Sequence[str]) -> float:
    started = time.process_time()
    for text in texts:
        find(text)
    return (time.process_time() - started) * 1000 / len(texts)


def print_growth(find: Find) -> None:
    print(f"\nCPU ms for a repeated text of {LONGEST_MESSAGE // 4} and of {LONGEST_MESSAGE} characters")
    for name, unit in AWKWARD_TEXTS.items():
        text = (unit * LONGEST_MESSAGE)[:LONGEST_MESSAGE]
        short, long = (cpu_milliseconds(find, [part]) for part in (text[: len(text) // 4], text))
        print(f"{name:<15}{short:7.0f}{long:7.0f}   x{long / short:.1f}")
    print(f"{resident_megabytes()} MB resident after these")


def print_scores(engines: dict[str, Find], cases: list[Case], score: Callable[..., Any]) -> None:
    parts = {"public": cases, "support": english_lines()}
    print(f"\n{'':<28}lines  recall  precision   kept  recalled by type")
    for name, find in engines.items():
        for part, lines in parts.items():
            report = score(
                lines, [{"spans": [span._asdict() for span in find(case["text"])]} for case in lines]
            )
            recall, precision, kept = (report["overall"][share] for share in ("recall", "precision", "kept"))
            types = ", ".join(f"{kind} {n['recalled']}/{n['gold']}" for kind, n in report["by_type"].items())
            print(f"{name:<16}{part:<10}{len(lines):7}{recall:8.1%}{precision:11.1%}{kept:7.1%}  {types}")


def print_languages(find: Find, folder: Path) -> None:
    score = runpy.run_path(str(folder / "score.py"))["score"]
    parts = {"held out": list(filter(is_held_out, read_cases(folder))), "support lines": support_lines()}
    for part, cases in parts.items():
        report = score(cases, [{"spans": [span._asdict() for span in find(case["text"])]} for case in cases])
        print(f"\nLanguages, {part}, {len(cases)} lines")
        for group in ("all", "english", "other languages"):
            print(f"{group:<16}{report[group]}")


def print_cpu(engines: dict[str, Find], texts: list[str]) -> None:
    # Taking turns spreads a busy machine's noise over both.
    rounds = [[cpu_milliseconds(find, texts) for find in engines.values()] for _ in range(ROUNDS)]
    ours, stock = (min(times) for times in zip(*rounds, strict=True))
    print(
        f"\nCPU ms a message, best of {ROUNDS}: {ours:.1f} against stock's {stock:.1f}, x{ours / stock:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    cases = read_cases(folder / "pii")

    countersign = load_countersign()
    print_growth(countersign)
    print_languages(countersign, folder / "languages")
    engines = {"Countersign": countersign, "stock Presidio": load_stock()}
    print_scores(engines, cases, runpy.run_path(str(folder / "pii" / "score.py"))["score"])
    print_cpu(engines, [case["text"] for case in cases])


if __name__ == "__main__":
    main()
