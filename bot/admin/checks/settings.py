"""Mistakes in the settings that would not stop the bot from starting."""

import os
from collections.abc import Iterator

from bot.admin.checks.finding import Finding, Findings, fine, warning
from bot.config.settings import ENV_FILE, Settings, read_env_file
from bot.trace.otlp_settings import export_is_configured


async def check_settings(settings: Settings) -> Findings:
    files = [str(path) for path in (ENV_FILE, settings.policy_file) if path.is_file()]
    yield fine(f"Read from {', '.join([*files, 'the environment'])}.")
    for finding in (*_about_files(settings), *_about_names()):
        yield finding
    if settings.read_only:
        yield warning(
            "COUNTERSIGN_READ_ONLY is on, so the bot prepares no change: `countersign init` turns it off."
        )
    export_is_configured(os.environ)


def _about_files(settings: Settings) -> Iterator[Finding]:
    if ENV_FILE.is_file() and ENV_FILE.stat().st_mode & 0o006:
        yield warning(f"Every user of this machine can open {ENV_FILE}: run `chmod 600 {ENV_FILE}`.")
    for path in (ENV_FILE, settings.policy_file):
        # As Notepad saves a new file.
        if not path.exists() and path.with_name(f"{path.name}.txt").exists():
            yield warning(f"{path}.txt is not read: rename it to {path}.")


def _about_names() -> Iterator[Finding]:
    for name, value in read_env_file().items():
        if value and os.environ.get(name) not in (None, "", value):
            yield warning(f"{name} in the environment hides the one in {ENV_FILE}: remove one of them.")
        elif value and name.startswith("OTEL_") and name not in os.environ:
            yield warning(f"{name} is not read from {ENV_FILE}: set it in the environment.")
