"""Sentences as vectors, from a small multilingual model that runs in this process."""

from bot.ml.embedding.embedder import Embedder, EmbedderUnavailable, Vectors

__all__ = ["Embedder", "EmbedderUnavailable", "Vectors"]
