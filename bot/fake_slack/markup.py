"""Between what a person types and the markup that Slack sends."""

import re

from bot.fake_slack.directory import DirectMessages, Directory

_LINKS = (
    r"(?P<url>https?://[^\s<>|]*[^\s<>|.,;:!?)\"'])"
    r"|(?P<email>(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+)"
)


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def from_typed(text: str, directory: Directory) -> str:
    names = {f"@{person.name}".lower(): f"<@{person.id}>" for person in directory.people.values()}
    names |= {f"@{name}": f"<!{name}>" for name in ("here", "channel", "everyone")}
    names |= {
        f"#{channel.name}".lower(): f"<#{channel.id}|{channel.name}>"
        for channel in directory.channels.values()
        if not isinstance(channel, DirectMessages)
    }
    typed = text.lower()
    present = sorted((name for name in names if name in typed), key=len, reverse=True)
    longest_first = "|".join(map(re.escape, present)) or "(?!)"
    pattern = rf"{_LINKS}|(?P<name>(?<![A-Za-z0-9])(?:{longest_first})(?![A-Za-z0-9_-]))|[&<>]"

    def convert(match: re.Match[str]) -> str:
        found = match.group()
        if match["url"]:
            return f"<{escape(found)}>"
        if match["email"]:
            return f"<mailto:{found}|{found}>"
        return names.get(found.lower(), escape(found))

    return re.sub(pattern, convert, text, flags=re.IGNORECASE)
