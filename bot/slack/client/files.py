"""The words in an attached file: text, a document, an email, or Slack's transcript of a clip."""

import asyncio
import email
import email.policy
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.inbox.jobs import MAX_MESSAGE_CHARACTERS, File
from bot.knowledge.document import Document, Unreadable
from bot.knowledge.formats import MAX_FILE_BYTES, is_supported, read_document
from bot.knowledge.formats.decoding import decode
from bot.locale import say
from bot.slack.client.api import SlackApi, SlackRefused
from bot.slack.views.markup import escape

MAX_BYTES = 2_000_000
TRANSCRIPT_TRIES = 8
TRANSCRIPT_PAUSE_SECONDS = 1.5

_PERMALINK = re.compile(r"https?://[^\s<>|]{1,500}")
_NOT_SPEECH = re.compile(r"^(?:WEBVTT.*|.*-->.*|\d+)$|^- |<[^<>]*>", re.MULTILINE)


class NotRead(Exception):
    """The text is the cause, in a few words for staff."""


def parse_file(raw: dict[str, Any], author: str | None = None) -> File:
    """`author` is who sent the message, if that is who asks."""
    mimetype, filetype = str(raw.get("mimetype") or ""), raw.get("filetype")
    file = File(
        id=str(raw.get("id") or ""),
        name=str(raw.get("name") or raw.get("title") or "")[-100:],
        url=raw.get("url_private_download") or raw.get("url_private") or "",
        size=raw.get("size") or 0,
    )
    known: dict[str, Any] = {}
    if raw.get("file_access") == "check_file_info":
        known = {"kind": "undisclosed"}
    elif mimetype.startswith("image/") and _PERMALINK.fullmatch(raw.get("permalink") or ""):
        known = {"kind": "photo", "url": raw["permalink"]}
    elif transcription := raw.get("transcription"):
        preview = transcription.get("preview") or {}
        known = {
            "kind": "transcribing" if transcription.get("status") == "processing" else "transcript",
            "text": preview.get("content") or "",
            "url": raw.get("vtt") or "" if preview.get("has_more") else "",
            "size": 0,
            "dictated": raw.get("subtype") == "slack_audio"
            and author is not None
            and raw.get("user") == author,
        }
    elif filetype == "email" and (body := raw.get("plain_text") or raw.get("preview_plain_text")):
        senders = (f"{each.get('name', '')} <{each.get('address', '')}>" for each in raw.get("from") or ())
        known = {"kind": "text", "text": _letter(", ".join(senders), raw.get("subject"), body), "url": ""}
    elif mimetype == "message/rfc822" or file.name.lower().endswith(".eml"):
        known = {"kind": "email"}
    elif mimetype.startswith("text/") or mimetype == "application/json":
        known = {"kind": "html" if mimetype == "text/html" else "text"}
    elif is_supported(Path(file.name)):
        known = {"kind": "document"}
    elif is_supported(named := Path(f"file.{filetype}")):
        known = {"kind": "document", "name": file.name + named.suffix}
    if "text" in known:
        known["text"] = known["text"][: MAX_MESSAGE_CHARACTERS + 1]
    return file.model_copy(update=known)


class Files:
    def __init__(self, api: SlackApi) -> None:
        self._api = api

    async def settled(self, file: File, author: str | None) -> File:
        """With what its event left out. Slack transcribes a clip only after it is sent."""
        for tries in range(TRANSCRIPT_TRIES):
            if file.kind not in ("undisclosed", "transcribing"):
                break
            await asyncio.sleep(TRANSCRIPT_PAUSE_SECONDS if tries else 0)
            try:
                file = parse_file((await self._api.read("files.info", file=file.id))["file"], author)
            except SlackRefused:
                break
        return file

    async def text_of(self, file: File) -> tuple[str, str | None]:
        """With a sentence on any part of it that could not be read."""
        if file.kind == "transcribing":
            raise NotRead(say("Slack has no transcript of it yet"))
        if file.kind not in ("text", "html", "email", "document", "transcript"):
            raise NotRead(say("I read only text, documents, emails and voice clips"))
        text, caveat = file.text, None
        if file.kind == "document":
            document = await asyncio.to_thread(_document_in, file, await self._download(file, MAX_FILE_BYTES))
            text, caveat = _lines_of(document), document.caveat
        elif file.url:
            text = await asyncio.to_thread(_words_in, file, await self._download(file, MAX_BYTES))
        if not text.strip():
            raise NotRead(say("I found no words in it"))
        return text.encode(errors="replace").decode().replace("\0", "").strip(), caveat

    async def _download(self, file: File, most: int) -> bytes:
        try:
            if file.size > most:
                raise SlackRefused("too_large")
            return await self._api.download(file.url, most, is_html=file.kind == "html")
        except SlackRefused as refusal:
            if refusal.code == "too_large":
                raise NotRead(say("it is over {size} MB", size=most // 10**6)) from None
            raise NotRead(say("Slack did not hand it over")) from None


def _document_in(file: File, data: bytes) -> Document:
    with TemporaryDirectory() as folder:
        path = Path(folder, f"file{Path(file.name).suffix}")
        path.write_bytes(data)
        try:
            return read_document(path)
        except Unreadable as cause:
            raise NotRead(escape(str(cause).rstrip("."))) from None


def _lines_of(document: Document) -> str:
    return "\n".join(block.text for block in document.blocks)


def _words_in(file: File, data: bytes) -> str:
    try:
        if file.kind == "email":
            return _email_text(data)
        text = decode(data)
    except (Unreadable, LookupError, ValueError, RecursionError):
        raise NotRead(say("it is damaged, or not text")) from None
    if file.kind == "transcript":
        return " ".join(_NOT_SPEECH.sub("", text.replace("\r", "")).split())
    return _without_tags(text) if file.kind == "html" else text


def _email_text(data: bytes) -> str:
    message = email.message_from_bytes(data, policy=email.policy.default)
    part = message.get_body(("plain", "html"))
    body = "" if part is None else part.get_content()
    if part is not None and part.get_content_subtype() == "html":
        body = _without_tags(body)
    return _letter(message["from"], message["subject"], body)


def _without_tags(html: str) -> str:
    from bs4 import BeautifulSoup

    from bot.knowledge.formats.html import parse_html

    try:
        return _lines_of(parse_html(html))
    except RecursionError:  # mail programs leave tags open by the hundred; the words matter, not the layout
        return BeautifulSoup(html, "lxml").get_text(" ")


def _letter(sender: str | None, subject: str | None, body: str) -> str:
    headers = [
        f"{name}: {value.strip()}" for name, value in (("From", sender), ("Subject", subject)) if value
    ]
    return "\n".join([*headers, body])
