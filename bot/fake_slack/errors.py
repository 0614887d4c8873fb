"""The two ways the workspace says no: to the bot, and to a person."""


class Refused(Exception):
    """Slack would answer this request of the bot's with `error`."""

    def __init__(self, error: str, detail: str = "") -> None:
        super().__init__(f"{error}: {detail}" if detail else error)
        self.error = error
        self.detail = detail


class NotPossible(ValueError):
    """Slack's own client would not let a person do this. The text is a sentence for that person."""
