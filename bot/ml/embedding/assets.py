"""The search models' files in the user's cache, prepared on first run."""

from pathlib import Path

from bot.ml.catalogue import EMBEDDING_MODEL, RERANKING_MODEL
from bot.ml.conversion import converted_model
from bot.ml.downloads import Progress, cache_dir

NAME = "multilingual-minilm-int8-1"  # count up whenever the vectors would differ
DIMENSIONS = 384
GRAPH, TOKENIZER = "sentences.onnx", "sentencepiece.bpe.model"
RERANKER_GRAPH, VOCABULARY = "relevance.onnx", "vocab.txt"


def is_prepared() -> bool:
    try:
        return (cache_dir() / NAME).is_dir()
    except OSError:  # `prepared_model` names the cause
        return False


def prepared_model(progress: Progress) -> Path:
    return converted_model(
        [(EMBEDDING_MODEL, "model.safetensors"), (EMBEDDING_MODEL, TOKENIZER)],
        converter="bot.ml.embedding.prepare",
        folder_name=NAME,
        label="the model that searches by meaning",
        progress=progress,
    )


def prepared_reranker(progress: Progress) -> Path:
    return converted_model(
        [(RERANKING_MODEL, "model.safetensors"), (RERANKING_MODEL, VOCABULARY)],
        converter="bot.ml.embedding.prepare_reranker",
        folder_name="ms-marco-minilm-int8-1",
        label="the model that checks passages",
        progress=progress,
    )
