"""Sending one plain-text mail by SMTP, and knowing whether it may have gone."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from urllib.parse import unquote, urlsplit

import aiosmtplib

from bot.config.settings import Settings, sender_in
from bot.inbox.lease import ensure_held
from tools.http.policy import THIS_MACHINE
from tools.values.text import _

STEP_SECONDS = 20
SEND_SECONDS = 60

_POLICY = SMTP.clone(cte_type="7bit")  # which every server takes


class MailRefused(Exception):
    """Nothing was sent, and trying again will not help. The text is for staff."""


class MailNotSent(Exception):
    """Nothing was sent. Another try may work."""


class MailInDoubt(Exception):
    """The server had the mail, or a part of it, and never said whether it took it."""


@dataclass(frozen=True)
class Mailer:
    settings: Settings

    async def check(self) -> str:
        """Signs in and names the sender, without sending."""
        async with self._session() as smtp:
            await smtp.rset()
            return f"Mail leaves through {smtp.hostname}:{smtp.port}, from {self.settings.reply_from}."

    async def send(self, action_id: str, to: str, subject: str, text: str) -> None:
        sender, (mailbox, _at, domain) = sender_in(self.settings.reply_from or ""), to.rpartition("@")
        message = EmailMessage(_POLICY)
        try:
            message["To"] = to = f"{mailbox}@{domain.encode('idna').decode()}"
        except ValueError:
            raise MailRefused(_("The shop has no usable email address for this customer.")) from None
        message["From"], message["Subject"] = sender, " ".join(subject.split())
        message["Date"], message["Message-ID"] = formatdate(usegmt=True), f"<{action_id}@{sender.domain}>"
        message.set_content(text)
        async with self._session() as smtp:
            await smtp.rcpt(to)
            ensure_held()
            try:
                async with asyncio.timeout(SEND_SECONDS):
                    await smtp.data(message.as_bytes())
            except aiosmtplib.SMTPDataError as answer:
                if answer.code >= 400:
                    raise
                raise MailInDoubt from None
            except (aiosmtplib.SMTPException, OSError):
                raise MailInDoubt from None

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[aiosmtplib.SMTP]:
        """The server's own words are never passed on, as they may repeat an address."""
        if not (self.settings.smtp_url and self.settings.reply_from):
            raise MailRefused(_("COUNTERSIGN_SMTP_URL is no longer set."))
        url = urlsplit(self.settings.smtp_url.get_secret_value())
        in_tls = url.scheme == "smtps"
        smtp = aiosmtplib.SMTP(
            hostname=url.hostname,
            port=url.port or (465 if in_tls else 587),
            username=unquote(url.username) if url.username else None,
            password=unquote(url.password or "") if url.username else None,
            use_tls=in_tls,
            start_tls=not (in_tls or url.hostname in THIS_MACHINE),
            timeout=STEP_SECONDS,
        )
        try:
            await smtp.connect()
            await smtp.mail(sender_in(self.settings.reply_from).addr_spec)
            yield smtp
        except (aiosmtplib.SMTPException, OSError) as error:
            raise _fault(error) from None
        else:
            with suppress(aiosmtplib.SMTPException, OSError):
                await smtp.quit(timeout=2)
        finally:
            smtp.close()


def _fault(error: Exception) -> Exception:
    match error:
        case aiosmtplib.SMTPResponseException(code=code) if code < 500:
            return MailNotSent(f"it answered {code}")
        case aiosmtplib.SMTPAuthenticationError():
            return MailRefused(_("The mail server did not accept the login in COUNTERSIGN_SMTP_URL."))
        case aiosmtplib.SMTPSenderRefused(code=code):
            return MailRefused(
                _(
                    "The mail server does not send for COUNTERSIGN_REPLY_FROM with this login ({code}).",
                    code=code,
                )
            )
        case aiosmtplib.SMTPRecipientRefused(code=code):
            return MailRefused(_("The mail server refused the customer's address ({code}).", code=code))
        case aiosmtplib.SMTPResponseException(code=code):
            return MailRefused(_("The mail server refused it ({code}).", code=code))
        case OSError():
            return MailNotSent(str(error) or type(error).__name__)
    return MailRefused(_("The mail server lacks STARTTLS, or the login that COUNTERSIGN_SMTP_URL asks for."))
