"""The search models' files in the user's cache, prepared on first run."""

from pathlib import Path

from bot.ml.catalogue import EMBEDDING_MODEL, ENGLISH_MODEL, RERANKING_MODEL
from bot.ml.conversion import converted_model
from bot.ml.downloads import Progress, cache_dir

NAME = "multilingual-minilm-int8-1"  # count up whenever the vectors would differ
DIMENSIONS = 384
GRAPH, TOKENIZER = "sentences.onnx", "sentencepiece.bpe.model"
RERANKER_GRAPH, RERANKER_TOKENIZER, RERANKER_WINDOW = "relevance.onnx", "relevance.json", 128
ENGLISH_GRAPH, ENGLISH_TOKENIZER, ENGLISH_WINDOW = "english.onnx", "english.json", 384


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
        [
            (model, name)
            for model in (RERANKING_MODEL, ENGLISH_MODEL)
            for name in ("model.safetensors", "tokenizer.json")
        ],
        converter="bot.ml.embedding.prepare_reranker",
        folder_name="mxbai-mpnet-int8-1",
        label="the models that check passages",
        progress=progress,
    )
