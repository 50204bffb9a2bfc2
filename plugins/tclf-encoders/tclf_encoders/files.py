"""Finding a model's files, in a folder or on the Hugging Face Hub."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path

import tclf

ONNX_FILES = ["onnx/model.onnx", "model.onnx"]
TORCH_PATTERNS = ["*.json", "*.safetensors", "*.txt", "*.model"]
"""Settings, weights and vocabularies. Neither code nor pickles are fetched."""
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"

Listing = Callable[[Path], list[str]]
"""The files in a folder that make up a model; none unless it is all there."""


class Unreachable(tclf.InputError):
    """The Hub gave no answer, or a refusal."""


def onnx_files(folder: Path, file: str | None) -> list[str]:
    """The graph, any weights that are stored beside it, and the tokenizer."""
    for name in [file] if file else ONNX_FILES:
        if (folder / name).is_file() and (folder / TOKENIZER).is_file():
            beside = [name + end for end in ("_data", ".data") if (folder / (name + end)).is_file()]
            return [name, *beside, TOKENIZER]
    return []


def torch_files(folder: Path) -> list[str]:
    found = {path for pattern in TORCH_PATTERNS for path in folder.rglob(pattern)}
    names = sorted(path.relative_to(folder).as_posix() for path in found)
    whole = any(name.endswith(".safetensors") for name in names)
    # Downloads leave notes of their own in hidden folders.
    return [name for name in names if whole and not name.startswith(".")]


def fetch(model: str, revision: str | None, patterns: list[str], listing: Listing) -> Path:
    """The folder of a model on the Hub. If the cache holds it, the network is not touched."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    def snapshot(offline: bool) -> Path:
        return Path(
            snapshot_download(
                model, revision=revision, allow_patterns=patterns, local_files_only=offline
            )
        )

    try:
        if listing(folder := snapshot(offline=True)):
            return folder
    except LocalEntryNotFoundError:
        pass
    logging.getLogger("tclf").info("Fetching the encoder %s from the Hugging Face Hub.", model)
    try:
        return snapshot(offline=False)
    # The Hub's client has changed its HTTP library, and with it the types of its errors.
    except Exception as error:
        raise Unreachable(type(error).__name__) from None


def cache_folder(model: str, revision: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, "--".join(["models", *model.split("/")]), "snapshots", revision)


def checksum(folder: Path, names: list[str]) -> str:
    """The SHA-256 of the files, end to end."""
    digest = hashlib.sha256()
    for name in names:
        with (folder / name).open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
