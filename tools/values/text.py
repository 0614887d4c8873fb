"""Sentences that are made last: a message and its values, put into words for whoever reads it."""

from collections.abc import Iterable, Mapping
from gettext import NullTranslations
from typing import Annotated, Any, Literal, Self

from babel.lists import format_list
from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

Joint = Literal["and", "or", "sentences", "lines"]
_ENGLISH = NullTranslations()
_FULL_WIDTH_STOPS = ("。", "？", "！", "：")  # they hold their own space


class Text(str):
    """As a `str` it is the English, for models, logs and the API. Staff get `worded`.

    Slicing it or putting it in an f-string leaves only the English: nest it as a value instead.
    """

    source: Mapping[str, Any]

    def __new__(cls, source: Mapping[str, Any]) -> Self:
        text = super().__new__(cls, _worded(source, _ENGLISH, "en_GB"))
        text.source = source
        return text

    def __getnewargs__(self) -> tuple[Mapping[str, Any]]:  # type: ignore[override]
        return (self.source,)

    def __str__(self) -> str:
        return self  # so that it survives `str(error)`

    def filled(self, **values: object) -> "Text":
        """For a message that was declared without its values."""
        return Text({**self.source, "values": _sources(values)})

    def worded(self, catalogue: NullTranslations, language: str) -> str:
        return _worded(self.source, catalogue, language)


def _(message: str, /, **values: object) -> Text:
    """The message must be a literal, for the catalogues to find it."""
    return Text({"message": message, "values": _sources(values)})


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> Text:
    return Text(
        {"message": singular, "plural": plural, "count": count, "values": _sources(values | {"count": count})}
    )


def joined(parts: Iterable[str | None], joint: Joint = "sentences") -> Text:
    """Empty parts are left out."""
    return Text({"joint": joint, "parts": [_source(each) for each in parts if each]})


def all_of(words: Iterable[str]) -> Text:
    return joined(words, "and")


def one_of(words: Iterable[str]) -> Text:
    return joined(words, "or")


def _sources(values: Mapping[str, object]) -> dict[str, Any]:
    return {name: _source(each) for name, each in values.items()}


def _source(value: object) -> Any:
    words = str(value)
    return words.source if isinstance(words, Text) else words


def _worded(source: Any, catalogue: NullTranslations, language: str) -> str:
    if isinstance(source, str):
        return source
    if "parts" in source:
        parts = [_worded(each, catalogue, language) for each in source["parts"]]
        if source["joint"] == "lines":
            return "\n".join(parts)
        if source["joint"] == "sentences":
            spaced = [each if each.endswith(_FULL_WIDTH_STOPS) else f"{each} " for each in parts[:-1]]
            return "".join(spaced + parts[-1:])
        return format_list(parts, "or" if source["joint"] == "or" else "standard", locale=language)
    if "plural" in source:
        message = catalogue.ngettext(source["message"], source["plural"], source["count"])
    else:
        message = catalogue.gettext(source["message"])
    values = {name: _worded(each, catalogue, language) for name, each in source["values"].items()}
    return message.format_map(values) if values else message


def _validated(value: object) -> str:
    if isinstance(value, dict):
        try:
            return Text(value)
        except (LookupError, TypeError, AttributeError):
            raise ValueError("must be text") from None
    if not isinstance(value, str):
        raise ValueError("must be text")
    return value


# Field types that keep a `Text` whole, where a plain `str` field would leave only its English. Both also take
# a plain `str`, such as a shop's own words. `StoredText` is dumped whole, and `ShownText` as its English.
ShownText = Annotated[
    str, PlainValidator(_validated), PlainSerializer(str.__str__), WithJsonSchema({"type": "string"})
]
StoredText = Annotated[str, PlainValidator(_validated), PlainSerializer(_source, when_used="json")]
