"""Gorgias."""

from tools.helpdesks.gorgias.helpdesk import Gorgias, configured_gorgias

__all__ = ["Gorgias", "configured_gorgias"]
