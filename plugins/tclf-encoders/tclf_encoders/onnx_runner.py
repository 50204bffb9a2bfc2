"""Running an ONNX sentence encoder. Exported models carry this file, so it imports no tclf."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

REQUIREMENTS = ["onnxruntime>=1.20", "tokenizers>=0.20"]
CHARACTERS_PER_TOKEN = 32
"""Far above any language's mean. Text beyond this is cut before the tokenizer has to read it."""
OPENING_SHARE = 1 / 8
LEAST_OPENING = 1.5
"""A token's weight in the opening falls by a factor e over that share of the text, or this many."""
_ERRORS_ONLY = 3


class OnnxRunner:
    threaded = True

    def __init__(self, folder: Path, file: str, tokens: int, pooling: str) -> None:
        self._tokenizer = _tokenizer(folder / "tokenizer.json", tokens)
        self._characters = tokens * CHARACTERS_PER_TOKEN
        self._pooling = pooling
        options = onnxruntime.SessionOptions()
        # A thread for each text does more than several threads on one text.
        options.intra_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        self._session = onnxruntime.InferenceSession(
            str(folder / file), options, ["CPUExecutionProvider"]
        )
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name

    def facets(self, texts: list[str]) -> NDArray[np.float32]:
        # An 8-bit model scales its activations by the whole batch, so each text runs alone.
        return np.array([self._facets(text) for text in texts], np.float32)

    def _facets(self, text: str) -> NDArray[np.float32]:
        tokens = self._tokenizer.encode(text[: self._characters]).ids
        # Without special tokens, an empty text has none at all.
        ids = np.array([tokens if len(tokens) else [0]], np.int64)
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        [[states]] = self._session.run([self._output], {key: offered[key] for key in self._inputs})
        return pooled(states, self._pooling)


def pooled(states: NDArray[np.float32], pooling: str) -> NDArray[np.float32]:
    """Unit vectors for a whole text and, from token-by-dimension states, for its opening.

    A title, or a question's first words, often says more of the class than the rest.
    """
    if states.ndim == 1:
        vectors = states[None]
    else:
        opening = np.exp(-np.arange(len(states)) / max(OPENING_SHARE * len(states), LEAST_OPENING))
        opening[0] = 0  # The start token.
        whole = states[0] if pooling == "first" else states.mean(0)
        vectors = np.array([whole, np.einsum("t,td->d", opening.astype(np.float32), states)])
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)


def _tokenizer(file: Path, tokens: int) -> Any:
    """The limits are set in the file's own terms, which tokenizers 0.x and 1.x both read."""
    settings = json.loads(file.read_bytes())
    settings["padding"] = None
    settings["truncation"] = {
        "max_length": tokens,
        "direction": "Right",
        "strategy": "LongestFirst",
        "stride": 0,
    }
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
