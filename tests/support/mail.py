"""A real mail server on loopback that can be made to fail."""

import asyncio
from contextlib import asynccontextmanager
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP

SENDER = "Shop Help <help@shop.example>"


class MailServer:
    def __init__(self):
        self.received = []  # each with its envelope's recipients
        self.refuses = None  # its answer to a recipient
        self.hangs_up = False  # once it has a mail
        self.holds = None  # an event that its answer to a mail waits for

    @property
    def texts(self):
        return [mail.get_content().replace("\r\n", "\n").strip() for _to, mail in self.received]

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refuses or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        if self.hangs_up:
            server.transport.abort()
        if self.holds:
            await self.holds.wait()
        return "250 OK"


@asynccontextmanager
async def open_mail(monkeypatch, **options):
    mail = MailServer()
    listening = await asyncio.get_running_loop().create_server(
        lambda: SMTP(mail, hostname="mail.test", **options), "127.0.0.1", 0
    )
    mail.port = listening.sockets[0].getsockname()[1]
    mail.environment = {
        "COUNTERSIGN_SMTP_URL": f"smtp://127.0.0.1:{mail.port}",
        "COUNTERSIGN_REPLY_FROM": SENDER,
    }
    for name, value in mail.environment.items():
        monkeypatch.setenv(name, value)
    try:
        yield mail
    finally:
        listening.close()
