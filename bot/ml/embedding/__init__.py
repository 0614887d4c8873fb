"""Sentences as vectors, and how well they answer a question, from small models in this process."""

from bot.ml.embedding.embedder import Embedder, Reading, Vectors
from bot.ml.embedding.loader import EmbedderUnavailable

__all__ = ["Embedder", "EmbedderUnavailable", "Reading", "Vectors"]
