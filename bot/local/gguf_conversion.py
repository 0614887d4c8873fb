"""Turns a SmolLM2 checkpoint into a 4-bit GGUF file, one tensor at a time and without torch."""

import json
import os
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gguf import MODEL_ARCH, GGMLQuantizationType, GGUFWriter, LlamaFileType, TokenType, quants
from gguf.tensor_mapping import get_tensor_name_map
from numpy.typing import NDArray

from bot.ml.downloads import Progress

Json = Mapping[str, Any]

_STORED_AS = {"BF16": np.uint16, "F16": np.float16, "F32": np.float32}
_SMOLLM_SPLITTING = ["Digits", "ByteLevel"]
_BLOCK = 32  # values that share a scale


class NotConvertible(Exception):
    """The text completes "cannot be converted: ..."."""


@dataclass(frozen=True)
class _Tensor:
    file: Path
    name: str
    dtype: str
    shape: tuple[int, ...]
    offset: int

    @property
    def quantization(self) -> GGMLQuantizationType:
        if len(self.shape) == 1 or self.shape[-1] % _BLOCK:
            return GGMLQuantizationType.F32
        is_vocabulary = self.name in ("model.embed_tokens.weight", "lm_head.weight")
        return GGMLQuantizationType.Q8_0 if is_vocabulary else GGMLQuantizationType.Q4_0

    def read(self) -> NDArray[np.float32]:
        values = np.fromfile(self.file, _STORED_AS[self.dtype], int(np.prod(self.shape)), offset=self.offset)
        if self.dtype == "BF16":  # numpy lacks it; it is the upper half of a float32
            return (values.astype(np.uint32) << 16).view(np.float32).reshape(self.shape)
        return values.astype(np.float32).reshape(self.shape)


def check_architecture(config: Json) -> None:
    if (kind := config.get("model_type")) != "llama":
        raise NotConvertible(f"its architecture is {kind or 'not stated'}")
    if any(config.get(key) for key in ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config")):
        raise NotConvertible("it is not a plain Llama network")


def check_tokenizer(tokenizer: Json) -> None:
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    if [step["type"] for step in steps] != _SMOLLM_SPLITTING:
        raise NotConvertible("its tokenizer is not SmolLM's")


def convert(
    config: Json,
    tokenizer: Json,
    chat_template: str,
    weights: Sequence[Path],
    target: Path,
    progress: Progress,
) -> None:
    """Write `target` whole or not at all."""
    tensors = [tensor for file in weights for tensor in _tensors_in(file)]
    names = get_tensor_name_map(MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    unfinished = target.with_suffix(".unfinished")
    writer = GGUFWriter(unfinished, "llama")
    _add_network(writer, config)
    _add_tokenizer(writer, config, tokenizer)
    writer.add_chat_template(chat_template)
    for tensor in tensors:
        if (name := names.get_name(tensor.name, try_suffixes=(".weight",))) is None:
            raise NotConvertible(f"it has an unknown tensor, {tensor.name}")
        shape = quants.quant_shape_to_byte_shape(tensor.shape, tensor.quantization)
        writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), tensor.quantization)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, tensor in enumerate(tensors):
            if done % 10 == 0:
                progress(f"Converting the language model, once: {100 * done // len(tensors)}%")
            writer.write_tensor_data(quants.quantize(_in_llama_order(tensor, config), tensor.quantization))
        writer.close()
        with unfinished.open("rb") as file:
            os.fsync(file.fileno())
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def _tensors_in(file: Path) -> Iterator[_Tensor]:
    # The safetensors library cannot hand BF16 to numpy, and the format is only a JSON header and raw values.
    with file.open("rb") as stream:
        (length,) = struct.unpack("<Q", stream.read(8))
        header = json.loads(stream.read(length))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] not in _STORED_AS:
            raise NotConvertible(f"its weights are {entry['dtype']}")
        yield _Tensor(
            file, name, entry["dtype"], tuple(entry["shape"]), 8 + length + entry["data_offsets"][0]
        )


def _in_llama_order(tensor: _Tensor, config: Json) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring pairs of a head, where transformers rotates its two halves."""
    values = tensor.read()
    if tensor.name.endswith("q_proj.weight"):
        heads = config["num_attention_heads"]
    elif tensor.name.endswith("k_proj.weight"):
        heads = config["num_key_value_heads"]
    else:
        return values
    return values.reshape(heads, 2, -1, values.shape[-1]).swapaxes(1, 2).reshape(values.shape)


def _add_network(writer: GGUFWriter, config: Json) -> None:
    writer.add_file_type(LlamaFileType.MOSTLY_Q4_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: GGUFWriter, config: Json, tokenizer: Json) -> None:
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    tokens |= {added["id"]: added["content"] for added in tokenizer["added_tokens"]}
    special = {added["id"] for added in tokenizer["added_tokens"] if added["special"]}
    numbers = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens.get(number, f"[PAD{number}]") for number in numbers])
    writer.add_token_types([TokenType.CONTROL if n in special else TokenType.NORMAL for n in numbers])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
