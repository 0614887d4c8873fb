"""Finds personal data in text. The heavy part is `bot.privacy.detection.detector`, imported on its own."""

from bot.config.privacy import DetectionOptions
from bot.privacy.detection.span import Span

__all__ = ["DetectionOptions", "Span"]
