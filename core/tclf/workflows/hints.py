"""Telling users of an option that their data would gain from."""

import logging

from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.features.specs import ANY_MODEL, ENCODERS_INSTALL

FEW_TEXTS, FEW_FOR_A_CLASS = 2000, 30
"""Up to either, an encoder is worth a mention."""


def mention_encoders(corpus: Corpus, registry: Registry, option: str) -> None:
    """Where labels are few, says what an encoder would need. It downloads nothing."""
    if len(corpus) > max(FEW_TEXTS, FEW_FOR_A_CLASS * len(corpus.labels.names)):
        return
    needs = "downloads 23 MB once"
    if ANY_MODEL not in registry.entries["encoders"]:
        needs = f"needs `{ENCODERS_INSTALL}`, and {needs}"
    logging.getLogger("tclf").info(
        f"With so few labels, an encoder often adds several points. For English, try {option} "
        f"minilm, which {needs}."
    )
