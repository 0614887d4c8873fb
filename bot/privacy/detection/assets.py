"""The model and word lists in the user's cache, prepared on first run."""

from pathlib import Path

from bot.ml.catalogue import EMBEDDING_MODEL, NAME_MODEL
from bot.ml.conversion import converted_model
from bot.ml.downloads import Progress

FOLDER = "detection-5"  # count up whenever `prepare` writes something different
GRAPH, TOKENIZER, LEXICON, TABLE = "names.onnx", "tokenizer.json", "lexicon.json", "words.npy"


def prepared_assets(progress: Progress) -> Path:
    return converted_model(
        [
            (NAME_MODEL, "model.safetensors"),
            (NAME_MODEL, TOKENIZER),
            (EMBEDDING_MODEL, "sentencepiece.bpe.model"),
        ],
        converter="bot.privacy.detection.prepare",
        folder_name=FOLDER,
        label="the model that finds names",
        progress=progress,
    )
