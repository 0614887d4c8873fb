import json
import struct

import numpy as np
import pytest
from gguf import GGUFReader, quants

from bot.local import llama_weights
from bot.local.llama_weights import gguf_file
from bot.runtime.errors import SetupError

CONFIG = {
    "model_type": "llama",
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 1,
    "num_attention_heads": 8,
    "num_key_value_heads": 8,
    "max_position_embeddings": 128,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10000,
    "vocab_size": 3,
    "bos_token_id": 0,
    "eos_token_id": 0,
}
TOKENIZER = {
    "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
    "model": {"vocab": {"a": 1, "aa": 2}, "merges": [["a", "a"]]},
    "added_tokens": [{"id": 0, "content": "<end>", "special": True}],
}
ROW_NUMBERS = np.repeat(np.arange(32, dtype=np.float32), 32).reshape(32, 32)
TENSORS = {
    "model.embed_tokens.weight": ROW_NUMBERS[:3],
    "model.norm.weight": np.full(32, 1.5, np.float32),
    "model.layers.0.self_attn.q_proj.weight": ROW_NUMBERS,
    "model.layers.0.self_attn.v_proj.weight": ROW_NUMBERS,
}


def as_bf16_safetensors(tensors):
    header, body = {}, b""
    for name, values in tensors.items():
        raw = (values.view(np.uint32) >> 16).astype(np.uint16).tobytes()
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": [len(body), len(body + raw)]}
        body += raw
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + body


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """The files that have not been downloaded yet."""
    files = {
        "config.json": json.dumps(CONFIG).encode(),
        "tokenizer.json": json.dumps(TOKENIZER).encode(),
        "tokenizer_config.json": b'{"chat_template": "{{ messages }}"}',
        "model.safetensors": as_bf16_safetensors(TENSORS),
    }

    def hub_file(repo, filename, progress, label=None):
        (tmp_path / filename).write_bytes(files.pop(filename))
        return tmp_path / filename

    monkeypatch.setattr(llama_weights, "hub_file", hub_file)
    monkeypatch.setattr(llama_weights, "cache_dir", lambda: tmp_path)
    return files


def test_a_checkpoint_is_converted_once_and_then_deleted(repository, tmp_path):
    path = gguf_file("local:acme/tiny", print)
    assert gguf_file("local:acme/tiny", print) == path
    assert not (tmp_path / "model.safetensors").exists()

    tensors = {tensor.name: tensor for tensor in GGUFReader(path).tensors}
    values = {name: quants.dequantize(tensor.data, tensor.tensor_type) for name, tensor in tensors.items()}
    assert [tensor.tensor_type.name for tensor in tensors.values()] == ["Q8_0", "F32", "Q4_0", "Q4_0"]
    assert values["output_norm.weight"].tolist() == [1.5] * 32
    assert values["blk.0.attn_v.weight"][:8, 0].tolist() == [0, 1, 2, 3, 4, 5, 6, 7]
    assert values["blk.0.attn_q.weight"][:8, 0].tolist() == [0, 2, 1, 3, 4, 6, 5, 7]


def test_an_interrupted_conversion_leaves_no_model_and_keeps_the_download(repository, tmp_path):
    def interrupt(sentence):
        if sentence.startswith("Converting"):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        gguf_file("local:acme/tiny", interrupt)
    assert [path.suffix for path in (tmp_path / "gguf").iterdir()] == [".lock"]
    assert (tmp_path / "model.safetensors").exists()


@pytest.mark.parametrize(
    ("filename", "content", "why"),
    [
        ("config.json", b'{"model_type": "qwen3"}', "its architecture is qwen3"),
        ("tokenizer.json", b'{"pre_tokenizer": null}', "tokenizer"),
        ("tokenizer_config.json", b"{}", "no chat template"),
    ],
)
def test_what_cannot_be_converted_is_refused_before_the_large_download(repository, filename, content, why):
    repository[filename] = content
    with pytest.raises(SetupError, match=f"cannot be converted: .*{why}.* GGUF file"):
        gguf_file("local:acme/other", print)
    assert "model.safetensors" in repository


def test_a_gguf_file_is_taken_from_the_hub_or_the_disk_as_it_is(repository, tmp_path):
    repository["tiny.Q4.gguf"] = b"GGUF..."
    path = gguf_file("local:acme/tiny-GGUF/tiny.Q4.gguf", print)
    assert path == tmp_path / "tiny.Q4.gguf"
    assert gguf_file(f"local:{path}", print) == path
