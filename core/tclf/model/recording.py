"""Making a newly trained model remember its data."""

from collections import Counter
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
import xxhash

from tclf.base.registry import DISTRIBUTION
from tclf.corpus.corpus import Corpus
from tclf.model.model import Model
from tclf.model.seen import SeenTexts

_PROBE_TEXTS = 500
_PROBE_CHARACTERS = 2000
_PROBE_WORDS = 240
_LONGEST_WORD = 24


def recorded(model: Model, corpus: Corpus, **about: Any) -> Model:
    """The model with the facts of its corpus, and with any other fields of `About`."""
    columns = {role: name for role, name in corpus.layout.items() if role in ("text", "label")}
    if separator := corpus.origin.get("label_separator"):
        columns["label_separator"] = separator
    facts: dict[str, Any] = {
        "version": version(DISTRIBUTION),
        "texts": len(corpus),
        "fingerprint": data_fingerprint(corpus),
    }
    return replace(
        model,
        columns=columns,
        about=replace(model.about, **facts | about),
        seen=SeenTexts.of(corpus.texts),
        probe=_probe(model, corpus),
    )


def data_fingerprint(corpus: Corpus) -> str:
    """The same for the same texts and labels in the same order, whatever file held them."""
    texts, sizes = xxhash.xxh3_64(), xxhash.xxh3_64()
    for chunk in corpus.texts.chunks():
        texts.update(chunk.data.data)
        sizes.update(np.diff(chunk.offsets).astype("<i8").tobytes())
    labels = xxhash.xxh3_64(repr(list(map(str, corpus.labels.names))).encode())
    labels.update(np.array(corpus.labels.indicator.nonzero(), "<i8").tobytes())
    return xxhash.xxh3_64_hexdigest(texts.digest() + sizes.digest() + labels.digest())


def _probe(model: Model, corpus: Corpus) -> tuple[str, ...]:
    """Words as they were typed: the commonest, and a spread of the rest. See `terms_check`."""
    texts = corpus.texts.take(np.arange(0, len(corpus), len(corpus) // _PROBE_TEXTS + 1))
    uses = Counter(word for text in texts for word in set(text[:_PROBE_CHARACTERS].split()))
    # A word of one text that is not all letters may be an address or an account number.
    words = [w for w, n in uses.items() if len(w) <= _LONGEST_WORD and (n > 1 or w.isalpha())]
    words.sort(key=lambda word: (-uses[word], word))
    half = _PROBE_WORDS // 2
    chosen = sorted(words[:half] + words[half :: len(words) // half + 1])
    known = np.any([np.diff(view.count(chosen).indptr) for view in model.word_views], 0)
    return tuple(word for word, is_known in zip(chosen, known, strict=True) if is_known)
