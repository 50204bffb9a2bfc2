"""Running a model of sentence-transformers, on any device that PyTorch has."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tclf
from tclf_encoders.onnx_runner import pooled


class TorchRunner:
    def __init__(self, folder: Path, tokens: int, device: str | None) -> None:
        _refuse_own_code(folder)
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        self._model = SentenceTransformer(
            str(folder),
            device=device,
            local_files_only=True,
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True},
        )
        if limit := self._model.max_seq_length:
            self._model.max_seq_length = min(limit, tokens)

    def facets(self, texts: list[str]) -> NDArray[np.float32]:
        outputs = self._model.encode(texts, output_value=None, show_progress_bar=False)
        return np.array([_facets(output) for output in outputs], np.float32)


def _facets(output: dict[str, Any]) -> NDArray[np.float32]:
    """The model's own vector, and the opening's where that is as long."""
    whole = pooled(output["sentence_embedding"].float().cpu().numpy(), "mean")
    states = output.get("token_embeddings")
    if states is None or states.shape[1] != whole.size:
        return whole
    unpadded = states[output["attention_mask"].bool()].float().cpu().numpy()
    return np.concatenate([whole, pooled(unpadded, "mean")[1:]])


def _refuse_own_code(folder: Path) -> None:
    """A model lists classes to import, and the library may trust a folder on disk."""
    listing = folder / "modules.json"
    for module in json.loads(listing.read_bytes()) if listing.is_file() else ():
        if not module["type"].startswith("sentence_transformers."):
            raise tclf.InputError(
                f"The encoder in {folder} needs code of its own ({module['type']}), "
                "which tclf never runs. Choose another model."
            )
