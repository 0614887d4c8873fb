"""The manual agrees with the code, and points at nothing that is gone."""

import re
from pathlib import Path

import pytest

from scripts.reference import ROOT, pages

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*/README.md")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_pages_are_what_the_code_gives():
    for path, text in pages().items():
        assert path.read_text() == text, "Run `python -m scripts.reference`."


def test_every_variable_of_the_example_is_in_the_reference():
    names = re.findall(r"^#? ?([A-Z_]+)=", (ROOT / ".env.example").read_text(), re.M)
    reference = (ROOT / "docs/settings.md").read_text()
    assert [name for name in names if f"`{name}`" not in reference] == []


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@each_page
def test_the_files_that_a_page_names_exist(page):
    named = re.findall(r"(?<![\w/.-])(?:bot|tools|tests|infra|examples|benchmarks)/[\w./-]*", prose(page))
    named += [each.replace(".", "/") for each in re.findall(r"python -m (?!spacy)([\w.]+)", page.read_text())]
    places = [Path(each.rstrip(".")) for each in named]
    gone = [
        place
        for place in places
        if not any((base / place).exists() or (base / f"{place}.py").exists() for base in (ROOT, page.parent))
    ]
    assert gone == []


def test_the_pages_that_the_product_names_exist():
    sources = [ROOT / ".env.example", *ROOT.glob("bot/**/*.py"), *ROOT.glob("tools/**/*.py")]
    named = {name for source in sources for name in re.findall(r"docs/[\w-]+\.md", source.read_text())}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
