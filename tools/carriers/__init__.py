"""Prepaid labels for goods that come back."""
