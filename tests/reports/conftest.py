from tests.console.conftest import _console_settings, console  # noqa: F401
