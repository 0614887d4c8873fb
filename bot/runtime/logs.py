"""JSON logs that hold no message text.

Our own events carry ids and fixed wording. What libraries log, and what exceptions say, can quote a payload,
so those are reduced to where they happened.
"""

import logging
import sys
import traceback
from pathlib import Path

import structlog
from structlog.typing import EventDict, WrappedLogger

_NOT_EXPORTED = "spans not exported: check OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_HEADERS"


def _exception_without_text(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    info = event.pop("exc_info", None)
    error = sys.exception() if info is True else info[1] if isinstance(info, tuple) else info
    if isinstance(error, BaseException):
        event["error"] = type(error).__name__
        event["stack"] = [
            _place(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)[-12:]
        ]
    return event


def _place(filename: str, line: int | None) -> str:
    return f"{'/'.join(Path(filename).parts[-2:])}:{line}"


class _LibraryHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        exporting = record.name.startswith("opentelemetry.exporter")
        structlog.get_logger().log(
            logging.ERROR if record.levelno >= logging.ERROR else logging.WARNING,
            _NOT_EXPORTED if exporting else "library message withheld",
            library=record.name,
            at=_place(record.pathname, record.lineno),
            exc_info=record.exc_info,
        )


def configure_logs(level: int = logging.INFO) -> None:
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            _exception_without_text,
            structlog.processors.JSONRenderer(ensure_ascii=False),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
    logging.basicConfig(handlers=[_LibraryHandler(logging.WARNING)], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
