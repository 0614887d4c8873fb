"""Which model embeds, and where its files are."""

from pathlib import Path

from bot.ml.downloads import Progress
from bot.ml.embedding.conversion import converted_model

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NAME = "multilingual-minilm-int8-1"  # count up whenever the vectors would differ
DIMENSIONS = 384
GRAPH, TOKENIZER = "sentences.onnx", "sentencepiece.bpe.model"


def prepared_model(progress: Progress) -> Path:
    return converted_model(
        MODEL,
        files=("model.safetensors", TOKENIZER),
        converter="bot.ml.embedding.prepare",
        folder_name=NAME,
        label="the model that searches by meaning",
        progress=progress,
    )
