import pytest
from typer.testing import CliRunner

from bot.cli.kb import app
from bot.ml.downloads import DownloadFailed
from bot.runtime.errors import SetupError
from tests.knowledge import files


def kb(*words):
    return CliRunner().invoke(app, words, catch_exceptions=False, env={"COLUMNS": "200"}).output


@pytest.fixture
def offline(monkeypatch):
    def fail(_):
        raise DownloadFailed("There is no connection.")

    monkeypatch.setattr("bot.ml.embedding.embedder.prepared_model", fail)


def test_a_document_is_added_and_found_in_another_language(saved, embedder):
    saved("policy.md", "# Help\n## Parcels\nA lost parcel is replaced.")
    assert kb("add", "policy.md", "--link", "https://a.example/p") == "Added policy.md: 1 passage.\n"
    assert kb("search", "包裹丢了") == "Help › Parcels\nhttps://a.example/p\nA lost parcel is replaced.\n"


def test_documents_are_replaced_listed_and_removed_without_the_model(saved, offline):
    saved("policy.md", files.MARKDOWN)
    assert "keywords only. There is no connection." in kb("add", "policy.md")
    saved("policy.md", "Grinders are final.")
    assert "Replaced policy.md: 1 passage." in kb("add", "policy.md")

    assert kb("list").splitlines()[1].split()[:2] == ["policy.md", "1"]
    assert kb("search", "grinders").endswith("policy.md\nGrinders are final.\n")
    assert kb("search", "hopper").endswith("Nothing in the documents fits.\n")
    assert kb("remove", "./policy.md") == "Removed policy.md.\n"
    assert "no documents" in kb("list")
    with pytest.raises(SetupError, match=r"no document policy\.md"):
        kb("remove", "policy.md")


def test_a_folder_is_added_without_its_clutter_and_namesakes_stay_apart(saved, offline):
    for name in ("en/faq.md", "de/faq.md", ".git/a.md", "~$draft.docx", "Help_files/ad.html", "logo.png"):
        saved(f"docs/{name}", "Hats are final.")

    said = kb("add", "docs")
    assert said.count("Added") == 2
    assert "Skipped docs/logo.png" in said
    assert kb("add", "docs/en/faq.md", "docs/de/faq.md").count("Replaced") == 2
    assert [line.split()[0] for line in kb("list").splitlines()[1:]] == ["docs/de/faq.md", "docs/en/faq.md"]


def test_a_bad_file_does_not_keep_the_others_out(saved, offline):
    saved("good.txt", "Hats are final.")
    with pytest.raises(SetupError, match=r"Could not add nowhere\.md: no such file"):
        kb("add", "nowhere.md", "good.txt")
    assert "good.txt" in kb("list")
