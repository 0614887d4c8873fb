import csv
import io
import zipfile
import zlib

import pytest
from PIL import Image
from reportlab import rl_config

from bot.knowledge.document import Unreadable
from bot.knowledge.formats import MAX_FILE_BYTES, read_document
from bot.knowledge.splitting import PASSAGE_CHARACTERS, split
from bot.runtime.errors import SetupError
from tests.knowledge import files
from tests.knowledge.files import FAQ, RETURNS, TITLE

RATES = "Zone: Home; Price: €4; Days: 2\nZone: Abroad; Price: €12; Days: 7"
ENTRIES = [f"Question: {question}\nAnswer: {answer}" for question, answer in FAQ[1:]]


@pytest.fixture
def read(saved):
    return lambda name, content: split(read_document(saved(name, content)), name)


def sheet(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


def scan(canvas):
    canvas.drawInlineImage(Image.new("L", (8, 8)), 0, 0)


def zip_bomb():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 21_000_000)
    return packed.getvalue()


POLICIES = {
    "policy.md": lambda: files.MARKDOWN,
    "WINDOWS.MD": lambda: files.MARKDOWN.replace("\n", "\r\n").encode("utf-8-sig"),
    "front-matter.md": lambda: f"---\nlayout: page\n---\n{files.MARKDOWN}",
    "policy.html": lambda: files.HTML,
    "policy.docx": files.word,
    "bold-headings.docx": lambda: files.word(styled=False),
    "policy.PDF": files.pdf,
}


@pytest.mark.parametrize("name", POLICIES)
def test_every_format_gives_the_same_passages(read, name):
    assert [(each.source, each.text) for each in read(name, POLICIES[name]())] == [
        (f"{TITLE} › Returns", RETURNS),
        (f"{TITLE} › Rates", RATES),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_plain_text_is_split_by_typed_headings(read, encoding):
    returns, rates = read("policy.txt", files.TEXT.encode(encoding))
    assert (returns.source, returns.text) == (f"{TITLE} › RETURNS", RETURNS)
    assert (rates.source, rates.text) == (f"{TITLE} › Rates", "Home: €4, 2 days\nAbroad: €12, 7 days")


SHEETS = {
    "commas.csv": lambda: sheet(FAQ),
    "semicolons.CSV": lambda: sheet(FAQ, ";").encode("cp1252"),
    "tabs.tsv": lambda: sheet(FAQ, "\t").encode("utf-16"),
    "hint.csv": lambda: f"sep=|\r\n{sheet(FAQ, '|')}".encode("utf-8-sig"),
    "titled.csv": lambda: sheet([["Our FAQ, spring"], [], *FAQ[:2], ["", ""], *FAQ[2:], []], ";"),
    "plain.xlsx": lambda: files.workbook(FAQ),
    "titled.XLSX": lambda: files.workbook([["FAQ", "May"], [], *([None, *row] for row in FAQ)]),
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_is_read_as_people_save_it(read, name):
    assert [each.text for each in read(name, SHEETS[name]())] == ENTRIES


def test_a_sheet_without_a_header_keeps_its_first_row(read):
    assert [each.text for each in read("faq.csv", sheet(FAQ[1:]))] == ["\n".join(row) for row in FAQ[1:]]


def test_a_row_is_cited_by_its_number_and_its_link(read):
    rows = [
        ["常见问题"],
        [],
        ["问题", "答案", "链接"],
        ["可以开发票吗？", "可以，三天内发送。", "https://a.example/f"],
    ]
    [entry] = read("faq.csv", sheet(rows).encode("gbk"))
    assert (entry.source, entry.link) == ("faq.csv, row 4", "https://a.example/f")
    assert entry.text == "问题: 可以开发票吗？\n答案: 可以，三天内发送。"


def test_a_workbook_is_read_as_it_is_shown(read):
    def adjust(book):
        book.active["B2"].number_format, book.active["C2"].number_format = "0%", "#,##0.00 [$€-407]"
        hidden = book.create_sheet("Old")
        hidden.append(["The fee is 50%."])
        hidden.sheet_state = "hidden"

    [entry] = read("fees.xlsx", files.workbook([["Item", "Fee", "Least"], ["Sofa", 0.15, 9.5]], adjust))
    assert entry.text == "Item: Sofa\nFee: 15%\nLeast: €9.50"


def test_a_page_keeps_folded_answers_links_and_merged_cells(read):
    [answer] = read(
        "help.html",
        """<head><title>Help</title><link rel="canonical" href="https://a.example/help"></head>
        <details><summary>How long?</summary><p hidden>See <a href="https://a.example/t">the times</a>.</p>
        <table><tr><th>Zone<th>Speed<th>Days<tr><td rowspan=2>EU<td>Slow<td>9<tr><td>Fast<td>2</table>""",
    )
    assert (answer.source, answer.link) == ("How long?", "https://a.example/help")
    assert answer.text.splitlines() == [
        "See the times (https://a.example/t).",
        "Zone: EU; Speed: Slow; Days: 9",
        "Zone: EU; Speed: Fast; Days: 2",
    ]


@pytest.mark.parametrize("sentence", ["Rule {} is about one thing. ", "第{}条规定了一件事。", "x{}"])
def test_a_long_section_is_cut_without_loss(read, sentence):
    text = "".join(sentence.format(number) for number in range(400))
    passages = [each.text for each in read("long.md", text)]
    assert "".join(passages).replace(" ", "") == text.replace(" ", "")
    assert len(passages) > 1
    assert max(map(len, passages)) <= PASSAGE_CHARACTERS
    assert sentence == "x{}" or all(each.endswith((".", "。")) for each in passages)


def test_scanned_pages_among_others_are_named(saved):
    mixed = files.drawn_pdf(lambda canvas: canvas.drawString(72, 720, "Returns are free."), scan)
    assert read_document(saved("mixed.pdf", mixed)).caveat.endswith("not read: 2.")


def test_a_pdf_that_unpacks_to_too_much_is_refused(saved, monkeypatch):
    monkeypatch.setattr(rl_config, "useA85", 0)
    monkeypatch.setattr("bot.knowledge.formats.pdf.MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(Unreadable, match="unpacks to over"):
        read_document(saved("big.pdf", files.drawn_pdf(lambda canvas: canvas.addLiteral(" " * 20_000))))


BAD_FILES = {
    "scan.pdf": (lambda: files.drawn_pdf(scan), "probably a scan"),
    "locked.pdf": (lambda: files.pdf(encrypt="secret"), "encrypted"),
    "cut.pdf": (lambda: files.pdf()[:700], "damaged"),
    "long.pdf": (lambda: files.drawn_pdf(*[lambda _: None] * 301), "over 300 pages"),
    "locked.docx": (lambda: bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "password"),
    "cut.docx": (lambda: files.word()[:5000], "damaged"),
    "word.xlsx": (files.word, "not really a .xlsx"),
    "bomb.docx": (zip_bomb, "unpacks to over 20 MB"),
    "bomb.xlsx": (zip_bomb, "unpacks to over 20 MB"),
    "empty.md": (bytes, "empty"),
    "blank.txt": (lambda: " \n\n", "no text"),
    "header.csv": (lambda: "Question,Answer\n", "only a row of column names"),
    "quote.csv": (lambda: 'Q,A\nWhen?,"Soon\nWhere?,Here\n', "row 2 is never closed"),
    "binary.txt": (lambda: zlib.compress(bytes(range(256)) * 9), "Save it"),
    "huge.txt": (lambda: bytes(MAX_FILE_BYTES + 1), "over 20 MB"),
    "rows.csv": (lambda: "Why?,Because.\n" * 5001, "over 5,000 in all"),
    "slides.pptx": (lambda: "x", "not supported"),
}


@pytest.mark.parametrize("name", BAD_FILES)
async def test_a_bad_file_is_refused_in_one_line_and_the_earlier_version_stays(keyword_base, saved, name):
    await keyword_base.add_file(saved("good.md", files.MARKDOWN), name=name)
    content, cause = BAD_FILES[name]

    with pytest.raises(SetupError, match=rf"\ACould not add .*{name}: .*{cause}.*\.\Z"):
        await keyword_base.add_file(saved(name, content()))
    assert [each.text for each in await keyword_base.search("grinders", 3)] == [RETURNS]
