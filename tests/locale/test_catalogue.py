from string import Formatter

import pytest
from babel.messages.pofile import read_po

from bot import locale
from bot.locale import CHINESE, ENGLISH, catalogues, language_of_question, speaking, worded
from bot.locale.extraction import messages_in, source_files, untranslated, update
from tests.support.office import AGENT, LEAD
from tools.values.text import _, ngettext

MISSING = "There is no order {order}."


@pytest.fixture(params=sorted(catalogues()))
def catalogue(request):
    with catalogues()[request.param].open("rb") as file:
        return read_po(file, abort_invalid=True)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(locale, "FOLDER", tmp_path)
    catalogues.cache_clear()
    yield tmp_path
    catalogues.cache_clear()


def forms(words):
    return [words] if isinstance(words, str) else words


def slots(words):
    return {name for _text, name, _format, _conversion in Formatter().parse(words) if name is not None}


def test_a_catalogue_has_every_message_and_no_other(catalogue):
    listed = {each.id for each in catalogue if each.id}

    assert listed == messages_in(source_files()), "run: python -m bot.locale"
    assert not catalogue.obsolete


def test_every_message_is_translated(catalogue):
    assert untranslated(catalogue) == []


def test_a_translation_has_the_slots_of_its_english(catalogue):
    assert [
        each.id
        for each in catalogue
        for form in forms(each.string)
        if each.id and form and slots(form) != slots(forms(each.id)[-1])
    ] == []


@pytest.mark.parametrize(
    "call", ["say(status)", '_(f"No {order}.")', '_("No " + what)', 'ngettext("a", b, 2)']
)
def test_a_message_that_is_no_literal_is_refused_with_its_place(tmp_path, call):
    (source := tmp_path / "view.py").write_text(f"\n{call}")

    with pytest.raises(ValueError, match=r"view\.py:2"):
        messages_in([source])


def test_an_update_keeps_translations_adds_new_messages_and_drops_old_ones(folder):
    (source := folder / "view.py").write_text(
        'say("Pay {x}", x=_("now")); ngettext("a day", "{count} days", 2)'
    )
    german = folder / "de.po"
    update(german, ["Gone", "now"])
    german.write_text(german.read_text().replace('"now"\nmsgstr ""', '"now"\nmsgstr "später"'), "utf-8")

    updated = update(german, messages_in([source]))
    written = german.read_bytes()
    update(german, messages_in([source]))

    assert sorted(untranslated(updated)) == ["('a day', '{count} days')", "Pay {x}"]
    assert b"Gone" not in written
    assert german.read_bytes() == written
    with speaking("de"):
        assert worded(_("Pay {x}", x=_("now"))) == "Pay später"
        assert worded(ngettext("a day", "{count} days", 2)) == "2 days"


async def test_a_new_language_is_one_file(folder, desk):
    (folder / "de.po").write_text(f'msgid "{MISSING}"\nmsgstr "Die Bestellung {{order}} fehlt."\n')
    catalogues.cache_clear()
    desk.slack.change_person(AGENT, locale="de-DE")

    assert "Die Bestellung #W9999999 fehlt." in (await desk.command_answer("/cs order W9999999")).all_text
    assert "Nothing was forgotten." in (await desk.command_answer("/cs forget it")).all_text

    desk.slack.change_person(LEAD, locale="fr-FR")
    answer = await desk.command_answer("/cs order W9999999", user=LEAD)
    assert "There is no order #W9999999." in answer.all_text


@pytest.mark.parametrize(
    ("text", "reader", "language"),
    [
        ("查一下 #W2378156 的物流", ENGLISH, CHINESE),
        ("where is 王伟's order?", ENGLISH, ENGLISH),
        ("注文はどこですか", ENGLISH, ENGLISH),
        ("where is it?", CHINESE, ENGLISH),
        ("#W2378156", CHINESE, CHINESE),
        ("wo ist das Paket?", "de", "de"),
    ],
)
def test_the_language_of_a_question(text, reader, language):
    assert language_of_question(text, reader=reader) == language
