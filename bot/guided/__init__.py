"""Drives a small model: it only names the action, and code does the rest."""
