"""Find a model's files, on disk or on the Hugging Face hub."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import orjson
from huggingface_hub import hf_hub_download, list_repo_files
from xxhash import xxh3_64

from tickertone.errors import TickertoneError
from tickertone.scorers.finbert.graph import can_build

SMALL = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
)
CHECKPOINTS = ("model.safetensors", "pytorch_model.bin")
EXPORTS = ("model.onnx", "onnx/model.onnx")


def present(folder: Path, names: Iterable[str]) -> list[Path]:
    return [folder / name for name in names if (folder / name).is_file()]


def read_config(folder: Path) -> dict[str, Any]:
    return dict(orjson.loads((folder / "config.json").read_bytes()))


def usable_weights(folder: Path) -> tuple[str, ...]:
    """The weights files that could serve for this model, the best first."""
    return CHECKPOINTS + EXPORTS if can_build(read_config(folder)) else EXPORTS


def find_weights(folder: Path) -> Path:
    if found := present(folder, usable_weights(folder)):
        return found[0]
    raise ValueError(
        f"it has none of {', '.join(usable_weights(folder))}; a classifier other than BERT, RoBERTa"
        " or DistilBERT needs a folder made by optimum-cli export onnx"
    )


def download(model: str) -> Path:
    """The model's folder in the hub's cache. A cached model is used without asking the hub."""
    with suppress(OSError, ValueError):
        folder = Path(hf_hub_download(model, "config.json", local_files_only=True)).parent
        if present(folder, usable_weights(folder)):
            return folder
    try:
        offered = list_repo_files(model)
        folder = Path(hf_hub_download(model, "config.json")).parent
        weights = [name for name in usable_weights(folder) if name in offered][:1]
        # The weights come last, so a folder that has them is whole.
        for name in [name for name in SMALL if name in offered] + weights:
            hf_hub_download(model, name, revision=folder.name)
        return folder
    except (OSError, ValueError, httpx.HTTPError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise TickertoneError(
            f"{model} is not a folder, and downloading it failed: {cause}"
        ) from error


def digest(paths: Iterable[Path]) -> str:
    hasher = xxh3_64()
    for path in paths:
        with path.open("rb") as stream:
            while block := stream.read(2**20):
                hasher.update(block)
    return hasher.hexdigest()
