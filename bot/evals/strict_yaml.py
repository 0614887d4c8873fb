"""YAML without its silent surprises: every value is text, so `no` and `05401` stay as they were typed."""

import re
from pathlib import Path
from typing import Any

import yaml

from bot.runtime.errors import SetupError

_ID_AS_COMMENT = re.compile(r"[ \t]*#[^\s#]")
_FIXES = {
    r"found character '\t' that cannot start any token": "YAML takes no tabs; indent with spaces",
    "mapping values are not allowed here": (
        "a colon is out of place; quote text that has one, and check the indentation, "
        "the line above, and for no-break spaces"
    ),
}


class _Loader(yaml.BaseLoader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._text = text

    def construct_scalar(self, node: Any) -> Any:
        if node.style is None and _ID_AS_COMMENT.match(self._text, node.end_mark.index):
            raise _mistake(node, "# starts a comment here; put the text in quotes")
        return super().construct_scalar(node)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise _mistake(key, f"{key.value} is given twice")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _mistake(node: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.end_mark)


def read_yaml(path: Path) -> Any:
    try:
        return _Loader(path.read_text("utf-8-sig")).get_single_data()
    except OSError as error:
        raise SetupError(f"{path} can't be read: {error.strerror}.") from None
    except (UnicodeDecodeError, yaml.reader.ReaderError):
        raise SetupError(f"{path} is not plain UTF-8 text: save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SetupError(f"{path}{line}: {_FIXES.get(str(error.problem), error.problem)}.") from None
