"""Reads a Slack message whole. What its author wrote comes first, and every other part is quoted."""

import re
from collections.abc import Iterator
from typing import Any

from bot.inbox.jobs import Caller, File
from bot.slack.client.files import parse_file
from bot.slack.views.markup import escape, quoted, to_plain
from tools.values.pasted import PREVIEW_MARK

Json = dict[str, Any]

MAX_PREVIEW_CHARACTERS = 1000

_AFTER_MENTION = re.compile(r"\A[:,]\s+")
_MARKS = re.compile(r"[\s*_~`>•]+")
_WORDLESS_BLOCKS = ("divider", "actions", "context_actions", "input")
_PICTURES = ("image", "video")
_MENTIONS = {"user": ("@", "user_id"), "channel": ("#", "channel_id"), "broadcast": ("!", "range")}


def caller_of(message: Json) -> Caller:
    return Caller(user=message["user"], team=message.get("user_team") or message.get("team"))


def mentions(message: Json, user: str) -> bool:
    return bool(re.search(rf"<@{user}[>|]", _written(message)))


def text_of(message: Json, bot_user_id: str) -> str:
    own = _AFTER_MENTION.sub("", to_plain(_written(message), bot_user_id))
    # A person's rich text is their `text` again. An app's `text` is often only the notification.
    others = [*_in_blocks(message, rich_text=bool(message.get("bot_id")))]
    previews = []
    for attachment in _attachments(message):
        parts = [*_in_attachment(attachment)]
        if _is_preview(attachment):
            previews += parts
        else:
            others += parts
    lines, seen = [own], {_MARKS.sub("", own)}
    for index, part in enumerate(to_plain(each, bot_user_id) for each in (*others, *previews)):
        if (words := _MARKS.sub("", part)) and words not in seen:
            seen.add(words)
            lines.append(quoted(part) if index < len(others) else _as_preview(part))
    return "\n".join(lines).strip()


def files_of(message: Json, asker: str | None = None) -> tuple[File, ...]:
    """With the parts that hold no words, such as a picture: the answer names what was not read."""
    attachments = [each for each in _attachments(message) if not _is_preview(each)]
    own = [parse_file(each, asker) for each in message.get("files") or ()]
    forwarded = [parse_file(file) for each in attachments for file in each.get("files") or ()]
    unread = [
        to_plain(_text(block.get("title")), "") or block.get("alt_text") or block.get("type", "")
        for holder in (message, *attachments)
        for block in _blocks(holder)
        if _is_unread(block)
    ]
    unread += ["image" for each in attachments if each.get("image_url")]
    return (*own, *forwarded, *(File(id="", name=name[:100]) for name in unread))


def _written(message: Json) -> str:
    if message.get("text") or message.get("bot_id"):
        return message.get("text") or ""
    return "\n".join(_text(each) for each in _blocks(message) if each.get("type") == "rich_text")


def _attachments(holder: Json) -> Iterator[Json]:
    for each in holder.get("attachments") or ():
        yield each
        yield from _attachments(each)
        for forwarded in each.get("message_blocks") or ():
            yield from _attachments(forwarded.get("message") or {})


def _blocks(holder: Json) -> list[Json]:
    forwarded = (each.get("message") or {} for each in holder.get("message_blocks") or ())
    return [block for each in (holder, *forwarded) for block in each.get("blocks") or ()]


def _is_forward(attachment: Json) -> bool:
    return bool(attachment.get("is_share") or attachment.get("is_msg_unfurl"))


def _is_preview(attachment: Json) -> bool:
    of_a_link = any(map(attachment.get, ("from_url", "original_url", "is_app_unfurl", "app_unfurl_url")))
    return of_a_link and not _is_forward(attachment)


def _is_unread(block: Json) -> bool:
    kind = block.get("type")
    known = kind in (*_WORDLESS_BLOCKS, "section", "context", "rich_text", "table")
    return kind in _PICTURES or not (known or _text(block))


def _as_preview(part: str) -> str:
    words = " ".join(part.split())
    if len(words) > MAX_PREVIEW_CHARACTERS:
        words = words[:MAX_PREVIEW_CHARACTERS].rpartition(" ")[0] + " …"
    return f"> {PREVIEW_MARK} {words}"


def _in_attachment(attachment: Json) -> Iterator[str]:
    title, link = attachment.get("title"), attachment.get("title_link")
    # Those of a forward name a colleague and a channel.
    author, footer = (
        None if _is_forward(attachment) else attachment.get(n) for n in ("author_name", "footer")
    )
    parts = [
        attachment.get("pretext"),
        author,
        f"{title} ({link})" if title and link and not _is_preview(attachment) else title,
        attachment.get("text"),
        *(
            ": ".join(str(field[name]) for name in ("title", "value") if field.get(name) not in (None, ""))
            for field in attachment.get("fields") or ()
        ),
        *_in_blocks(attachment, rich_text=True),
        footer,
    ]
    stands_in = not (any(parts) or attachment.get("files") or _blocks(attachment))
    yield from filter(None, [attachment.get("fallback")] if stands_in else parts)


def _in_blocks(holder: Json, *, rich_text: bool) -> Iterator[str]:
    for block in _blocks(holder):
        if block.get("type") == "section":
            yield _text(block.get("text"))
            yield "\n".join(map(_text, block.get("fields") or ()))
        elif block.get("type") not in _WORDLESS_BLOCKS and (rich_text or block.get("type") != "rich_text"):
            yield _text(block)


def _text(node: Any) -> str:
    """Any block, element or cell in Slack's markup, as a message's `text` would have it."""
    if not isinstance(node, dict):
        return node if isinstance(node, str) else ""
    inner = [_text(each) for each in node.get("elements") or ()]
    match kind := node.get("type"):
        case "mrkdwn" | "plain_text":
            text = node.get("text") or ""
            return text if kind == "mrkdwn" else text.replace("<", "&lt;").replace(">", "&gt;")
        case "text" | "raw_text" | "raw_number" | "markdown":
            return escape(str(node.get("text") or node.get("value", "")))
        case "link":
            return f"<{escape(node.get('url', '')).replace('|', '%7C')}|{escape(node.get('text') or '')}>"
        case "user" | "channel" | "broadcast":
            sign, name = _MENTIONS[kind]
            return f"<{sign}{node.get(name)}>"
        case "emoji":
            return f":{node.get('name')}:"
        case "rich_text_section":
            return "".join(inner)
        case "rich_text_quote":
            return "\n".join(f"&gt; {line}" for line in "".join(inner).splitlines())
        case "rich_text_preformatted":
            return f"```{''.join(inner)}```"
        case "rich_text_list":
            ordered = node.get("style") == "ordered"
            items = enumerate(inner, (node.get("offset") or 0) + 1)
            return "\n".join(f"{number}. {item}" if ordered else f"• {item}" for number, item in items)
        case "context":
            return " ".join(filter(None, inner))
        case "image":
            return ""
    rows = [[" ".join(_text(cell).split()) for cell in row] for row in node.get("rows") or ()]
    named = [
        _text(node.get(name)) for name in ("title", "subtitle", "text", "body", "description", "fallback")
    ]
    return "\n".join(filter(None, [*named, *inner, *(" | ".join(row) for row in rows if any(row))]))
