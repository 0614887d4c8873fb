"""`python -m bot.locale` brings each catalogue up to date with the source. Name a language to start one."""

import argparse

from babel import localedata

from bot.locale import FOLDER, catalogues
from bot.locale.extraction import messages_in, source_files, untranslated, update

parser = argparse.ArgumentParser("python -m bot.locale", description=__doc__)
parser.add_argument("new", nargs="*", metavar="LANGUAGE", help="a code such as de or pt_BR")
new = parser.parse_args().new
if unknown := sorted(set(new) - set(localedata.locale_identifiers())):
    parser.error(f"{unknown[0]} is not a language code such as de or pt_BR")
try:
    messages = messages_in(source_files())
except ValueError as error:
    parser.error(str(error))
for language in sorted({*catalogues(), *new}):
    missing = untranslated(update(FOLDER / f"{language}.po", messages))
    print(f"{language}.po: {len(messages)} messages, {len(missing)} to translate")
