import pytest

from tests.support.tickets import WATCHING, Customers
from tools.helpdesks.builtin import BuiltinHelpdesk


@pytest.fixture
def watching(monkeypatch):
    for name, value in WATCHING.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def customers(watching, desk, tmp_path):
    return Customers(desk, BuiltinHelpdesk(tmp_path / "data"))
