"""From the value of COUNTERSIGN_MODEL to a GGUF file on this machine."""

import json
import re
from pathlib import Path
from typing import Any

from filelock import FileLock

from bot.ml.catalogue import LANGUAGE_MODEL
from bot.ml.downloads import NotOnHub, Progress, cache_dir, hub_file
from bot.runtime.errors import SetupError

_LABEL = "the language model"
_HUB_NAME = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?:[/:](?P<file>.+\.gguf))?")
_CHOICES = "After `local:` give the path of a GGUF file, or owner/repository/file.gguf on the hub."


def gguf_file(name: str, progress: Progress) -> Path:
    """`name` is `local`, or `local:` and a GGUF file, a GGUF file on the hub, or a SmolLM2 repository."""
    wanted = name.partition(":")[2].strip() or LANGUAGE_MODEL
    if (path := Path(wanted).expanduser()).is_file():
        return _checked(path)
    on_hub = _HUB_NAME.fullmatch(wanted)
    if not on_hub or on_hub["repo"].endswith(".gguf"):
        raise SetupError(f"COUNTERSIGN_MODEL names {wanted}, and there is no such file. {_CHOICES}")
    if on_hub["file"]:
        return _checked(hub_file(on_hub["repo"], on_hub["file"], progress, label=_LABEL))
    return _converted(on_hub["repo"], progress)


def _checked(path: Path) -> Path:
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise SetupError(f"COUNTERSIGN_MODEL names {path}, which is not a GGUF file. {_CHOICES}")
    return path


def _converted(repo: str, progress: Progress) -> Path:
    target = cache_dir() / "gguf" / f"{repo.replace('/', '--')}.Q4_0.gguf"
    if target.exists():
        return target
    target.parent.mkdir(exist_ok=True)
    progress("Preparing the language model")
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            _download_and_convert(repo, target, progress)
    return target


def _download_and_convert(repo: str, target: Path, progress: Progress) -> None:
    from bot.local.gguf_conversion import NotConvertible, check_architecture, check_tokenizer, convert

    def read(filename: str) -> Any:
        return json.loads(hub_file(repo, filename, lambda _: None).read_bytes())

    try:
        # The small files first, so that nobody downloads gigabytes to be told no.
        check_architecture(config := read("config.json"))
        check_tokenizer(tokenizer := read("tokenizer.json"))
        if not isinstance(template := read("tokenizer_config.json").get("chat_template"), str):
            raise NotConvertible("it has no chat template")
        weights = hub_file(repo, "model.safetensors", progress, label=_LABEL)
        convert(config, tokenizer, template, [weights], target, progress)
    except (NotConvertible, NotOnHub) as error:
        why = error if isinstance(error, NotConvertible) else "it lacks the files of a safetensors checkpoint"
        raise SetupError(
            f"COUNTERSIGN_MODEL names {repo}, which cannot be converted: {why}. "
            f"Only the SmolLM2 family can. {_CHOICES}"
        ) from error
    if weights.is_relative_to(cache_dir()):  # a copy in the Hugging Face cache is not ours to delete
        weights.unlink()
