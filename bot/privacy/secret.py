"""Where the secret comes from."""

import os
import secrets
import tempfile
from contextlib import suppress

from bot.config.settings import Settings
from bot.runtime.errors import SetupError


def current_secret(settings: Settings) -> tuple[str, str | None]:
    """The secret, and the one being rotated away from. An embedded Redis gets one made on first run."""
    previous = settings.previous_secret.get_secret_value() if settings.previous_secret else None
    if settings.secret is not None:
        return settings.secret.get_secret_value(), previous
    if settings.redis_url is not None:
        raise SetupError(
            "COUNTERSIGN_SECRET is not set, and REDIS_URL needs it: "
            "use 32 characters or more, such as from `openssl rand -hex 32`."
        )
    saved = settings.data_dir / "secret"
    try:
        if not saved.exists():
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Linking a finished file means that two first runs agree on one secret.
            with tempfile.NamedTemporaryFile(dir=settings.data_dir) as draft, suppress(FileExistsError):
                draft.write(secrets.token_hex(32).encode())
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, saved)
        return saved.read_text().strip(), previous
    except OSError as error:
        raise SetupError(
            f"COUNTERSIGN_DATA_DIR can't be used ({settings.data_dir}: {error.strerror}): "
            "name a writable folder."
        ) from None
