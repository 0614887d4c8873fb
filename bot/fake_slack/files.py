"""Files that people share: what Slack says of each kind, and downloads with the bot's token."""

import secrets
import textwrap
import time
from dataclasses import dataclass, field
from email.utils import formataddr, getaddresses
from html import escape
from urllib.parse import quote

from aiohttp import web

from bot.fake_slack.directory import Json, Person
from bot.fake_slack.errors import Refused
from bot.fake_slack.installation import Installation

PATH = "/workspace/files/"
_PREVIEW_CHARACTERS = 100
# Slack answers a download that it won't serve with its sign-in page, and status 200.
_SIGN_IN = (
    "<!DOCTYPE html><html><head><title>Slack</title></head><body>Sign in to see this file.</body></html>"
)


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    mimetype: str
    details: Json = field(default_factory=dict)  # what Slack adds for this kind of file
    transcript: str | None = None
    withheld: bool = False  # as in Slack Connect: events give the id alone, and files.info the rest


def text_file(text: str | bytes, name: str = "note.txt") -> Upload:
    content = text.encode() if isinstance(text, str) else text
    preview = content.decode(errors="replace")[:_PREVIEW_CHARACTERS]
    return Upload(name, content, "text/plain", {"filetype": "text", "mode": "snippet", "preview": preview})


def email_file(sender: str, subject: str, body: str) -> Upload:
    """An email that was forwarded into Slack. Its download is HTML; the text is in `plain_text`."""
    details = {
        "filetype": "email",
        "mode": "email",
        "subject": subject,
        "from": [
            {"address": address, "name": name, "original": formataddr((name, address))}
            for name, address in getaddresses([sender])
        ],
        "plain_text": body,
        "preview_plain_text": body[:_PREVIEW_CHARACTERS],
    }
    page = "<br>".join(escape(line) for line in body.splitlines())
    return Upload(subject, f"<div>{page}</div>".encode(), "text/html", details)


def eml_file(content: bytes, name: str = "message.eml") -> Upload:
    """An email that was saved from a mail program and uploaded."""
    return Upload(name, content, "message/rfc822", {"filetype": "eml"})


def voice_clip(transcript: str | None) -> Upload:
    """Without a transcript, Slack is still working on it."""
    transcription: Json = {"status": "processing"}
    if transcript is not None:
        preview = {
            "content": transcript[:_PREVIEW_CHARACTERS],
            "has_more": len(transcript) > _PREVIEW_CHARACTERS,
        }
        transcription = {"status": "complete", "locale": "en-US", "preview": preview}
    details = {
        "filetype": "m4a",
        "subtype": "slack_audio",
        "media_display_type": "audio",
        "transcription": transcription,
    }
    return Upload("audio_message.m4a", b"\0\0\0\x18ftypM4A ", "audio/mp4", details, transcript)


def photo(name: str = "photo.png", content: bytes = b"\x89PNG\r\n\x1a\n") -> Upload:
    return Upload(name, content, "image/png", {"filetype": "png"})


class Files:
    def __init__(self, installation: Installation) -> None:
        self.downloads: list[str] = []  # the names of the files that the bot has fetched
        self.redirects: list[str] = []  # origins that a download passes through, as on Enterprise Grid
        self._installation = installation
        self._stored: dict[str, tuple[Upload, Json]] = {}

    def share(self, upload: Upload, person: Person) -> Json:
        """The file as a message carries it."""
        file_id = f"F{secrets.token_hex(5).upper()}"
        folder, name = self._installation.url(PATH + file_id), quote(upload.name, safe="")
        described = {
            "id": file_id,
            "created": int(time.time()),
            "name": upload.name,
            "title": upload.name,
            "mimetype": upload.mimetype,
            "filetype": "binary",
            "mode": "hosted",
            "user": person.id,
            "user_team": person.team,
            "size": len(upload.content),
            "is_external": False,
            "file_access": "visible",
            "url_private": f"{folder}/view/{name}",
            "url_private_download": f"{folder}/download/{name}",
            "permalink": f"{folder}/page/{name}",
            **upload.details,
        }
        if upload.transcript is not None:
            described["vtt"] = f"{folder}/vtt/file.vtt"
        self._stored[file_id] = upload, described
        return {"id": file_id, "file_access": "check_file_info"} if upload.withheld else described

    def describe(self, file_id: str) -> Json:
        if file_id not in self._stored:
            raise Refused("file_not_found", file_id)
        return self._stored[file_id][1]

    def upload(self, file_id: str) -> Upload | None:
        return self._stored[file_id][0] if file_id in self._stored else None

    async def serve(self, request: web.Request) -> web.Response:
        upload = self.upload(request.match_info["file"])
        if upload is None:
            raise web.HTTPNotFound
        given = request.headers.get("Authorization", "").encode(errors="replace")
        is_bot = secrets.compare_digest(given, f"Bearer {self._installation.bot_token}".encode())
        if not (is_bot and self._installation.allows("files:read")):
            return web.Response(text=_SIGN_IN, content_type="text/html")
        if (hop := int(request.query.get("hop", 0))) < len(self.redirects):
            raise web.HTTPFound(f"{self.redirects[hop]}{request.rel_url.raw_path}?hop={hop + 1}")
        self.downloads.append(upload.name)
        if request.match_info["form"] == "vtt":
            return web.Response(text=_subtitles(upload.transcript or ""), content_type="text/vtt")
        return web.Response(body=upload.content, content_type=upload.mimetype)


def _subtitles(transcript: str) -> str:
    cues = [
        f"{number // 60:02d}:{number % 60:02d}.000 --> {number // 60:02d}:{number % 60:02d}.900\n- {line}"
        for number, line in enumerate(textwrap.wrap(transcript, 60, break_on_hyphens=False))
    ]
    return "\n\n".join(["WEBVTT", *cues]) + "\n"
