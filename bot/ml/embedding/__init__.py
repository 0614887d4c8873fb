"""Sentences as vectors, and how well they answer a question, from small models in this process."""

from bot.ml.embedding.embedder import Embedder
from bot.ml.embedding.loader import EmbedderUnavailable
from bot.ml.embedding.vectors import Reading, Vectors

__all__ = ["Embedder", "EmbedderUnavailable", "Reading", "Vectors"]
