"""The openings and endings of texts, which often say most."""

import numpy as np

from tclf.corpus.texts import TextChunk, Texts
from tclf.kernels.scoring import keep_excerpts


def excerpts(texts: Texts, size: int) -> Texts:
    """About the first `size` bytes of each text or, if negative, the last. 0 keeps them whole."""
    return Texts(chunk_excerpts(chunk, size) for chunk in texts.chunks()) if size else texts


def chunk_excerpts(chunk: TextChunk, size: int) -> TextChunk:
    if not size:
        return chunk
    out, ends = chunk.data.copy(), np.zeros_like(chunk.offsets)
    keep_excerpts(out, chunk.offsets, size, ends)
    return TextChunk(out[: ends[-1]].copy(), ends)
