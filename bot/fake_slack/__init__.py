"""A strict stand-in for Slack, and a web page that draws it. It serves the demo and the end-to-end tests."""

from bot.fake_slack.api import Call, Refusal
from bot.fake_slack.directory import Channel, Person
from bot.fake_slack.errors import NotPossible
from bot.fake_slack.faults import Fault
from bot.fake_slack.files import Upload, email_file, eml_file, photo, text_file, voice_clip
from bot.fake_slack.message import Message
from bot.fake_slack.page import attach_page
from bot.fake_slack.views import View
from bot.fake_slack.workspace import Workspace

__all__ = [
    "Call",
    "Channel",
    "Fault",
    "Message",
    "NotPossible",
    "Person",
    "Refusal",
    "Upload",
    "View",
    "Workspace",
    "attach_page",
    "email_file",
    "eml_file",
    "photo",
    "text_file",
    "voice_clip",
]
