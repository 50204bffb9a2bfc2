"""What `--auto` tries. It is the same for every corpus, but for what size rules out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tclf.base.labels import Labels
from tclf.base.registry import current
from tclf.corpus.texts import Texts
from tclf.features.preparation import Terms
from tclf.features.specs import Spec, choose
from tclf.learning.setup import Setup

_RATIO = "nb-ratio:alpha=0.25:local=log:pooling=per-class"
LEARNERS = {
    "tf:local=log": ["linear-svm"],
    "tfidf:local=log": ["linear-svm", "complement-nb:alpha=0.1"],
    "tf-bdc:local=log": ["logistic:C=20"],
    _RATIO: ["linear-svm:C=0.5", "linear-svm:C=3"],
    "nb-ratio:pooling=per-class": ["linear-svm:C=2"],
}
"""The classifiers for each scheme."""
COSTLY_CHARACTER_LEARNERS = {
    "tfidf:local=log": ["linear-svm"],
    "tf-bdc:local=log": ["logistic:C=20"],
    _RATIO: ["linear-svm:C=3"],
}
COSTLY_WORD_LEARNERS = LEARNERS | {_RATIO: ["linear-svm:C=3"]}
"""Where a reading is costly and classes are several, those that blends seldom use are left out."""
EXCERPT_LEARNERS = {"tf-bdc:local=log": ["logistic:C=20"], _RATIO: ["linear-svm"]}
PLUGIN_LEARNERS = ["linear-svm"]

EXCERPT_BYTES = 240
"""About a title and a first sentence. Short texts give up less: `EXCERPT_SHARE` of the median."""
EXCERPT_SHARE = 0.4
LEAST_EXCERPT_BYTES = 16
FIRST_WORDS_BYTES = 9
MOST_WEIGHTS = 6_000_000
"""Classes times terms in one table. Beyond it, the rarest terms are left out."""
LEAST_TERMS = 20_000
MANY_CLASSES = 32
"""Beyond this, reading each term's weights is what prediction spends its time on."""
COUNTING_WORK = 8
"""Making a count costs about as much as reading it for this many classes."""

# How much work a way to read texts is worth, by how much it usually adds.
ESSENTIAL, USEFUL, MARGINAL = 1e10, 2e8, 1e8
COSTLY, SEVERAL_CLASSES = 5e7, 5
_PHRASES, _PARTS = "stem:punctuation=true:ngrams=", "char:within-words=true:ngrams="


@dataclass(frozen=True)
class _Offer:
    """A way to cut texts into terms, and its price."""

    tokenizer: str
    counts_per_byte: float
    worth: float
    min_df: int = 1
    excerpt: int = 0


def candidates(
    texts: Texts, labels: Labels, stop_words: Sequence[str], schemes: Sequence[Spec] = ()
) -> list[tuple[float, list[Setup]]]:
    """For each way to read the texts: its work, and its setups. `schemes` join the usual ones.

    They come in the order in which a limit on time lets them in.
    """
    found = []
    for alternatives in _offers(texts, labels):
        for offer in alternatives:
            nbytes = min(texts.nbytes, len(texts) * abs(offer.excerpt) or np.inf)
            work = offer.counts_per_byte * nbytes * (len(labels.names) + COUNTING_WORK)
            if work <= offer.worth:
                found.append((work, _setups(offer, work, labels, stop_words, schemes)))
                break
    return found


def _offers(texts: Texts, labels: Labels) -> list[list[_Offer]]:
    """Of each list, the first that is affordable is taken."""
    size = int(
        np.clip(EXCERPT_SHARE * np.median(texts.sizes()), LEAST_EXCERPT_BYTES, EXCERPT_BYTES)
    )
    if len(labels.names) > MANY_CLASSES:
        characters = _Offer("char:ngrams=3-4", 1.8, USEFUL, min_df=2)
    else:
        characters = _Offer("char:ngrams=1-5", 3.0, USEFUL, min_df=2)
    return [
        [_Offer("word", 0.15, np.inf)],
        [
            _Offer(_PHRASES + "1-3", 0.45, USEFUL, min_df=2),
            _Offer(_PHRASES + "1-2", 0.3, ESSENTIAL, min_df=2),
        ],
        [_Offer(_PHRASES + "1-2", 0.35, ESSENTIAL, excerpt=size)],
        [
            characters,
            _Offer(_PARTS + "3-5", 1.2, USEFUL, min_df=2),
            _Offer(_PARTS + "4-5", 0.7, 1.05 * USEFUL, min_df=2),
        ],
        [_Offer(_PHRASES + "1-2", 0.35, MARGINAL, excerpt=2 * size)],
        [_Offer(_PHRASES + "1-2", 0.35, MARGINAL, excerpt=-size)],
        [_Offer(_PHRASES + "1-2", 0.35, MARGINAL, excerpt=max(size // 3, FIRST_WORDS_BYTES))],
        [_Offer(_PARTS + "3-5", 1.2, MARGINAL, min_df=2, excerpt=size)],
    ]


def _learners(offer: _Offer, work: float, labels: Labels) -> dict[str, list[str]]:
    if offer.excerpt:
        return EXCERPT_LEARNERS
    if work < COSTLY or len(labels.names) < SEVERAL_CLASSES:
        return LEARNERS
    return COSTLY_CHARACTER_LEARNERS if offer.tokenizer.startswith("char") else COSTLY_WORD_LEARNERS


def _setups(
    offer: _Offer, work: float, labels: Labels, stop_words: Sequence[str], schemes: Sequence[Spec]
) -> list[Setup]:
    registry = current()
    tokenizer = choose("tokenizers", offer.tokenizer, registry, {"stop_words": stop_words or None})
    most = max(MOST_WEIGHTS // len(labels.names), LEAST_TERMS)
    terms = Terms(tokenizer.component, offer.min_df, offer.excerpt, most, drop_template=True)
    usual = _learners(offer, work, labels)
    learners = {choose("weightings", name, registry): names for name, names in usual.items()}
    reading = offer.tokenizer
    if offer.excerpt:
        reading += f" of the {'first' if offer.excerpt > 0 else 'last'} {abs(offer.excerpt)} bytes"
    else:
        learners |= dict.fromkeys(schemes, PLUGIN_LEARNERS)
    setups = []
    for scheme, names in learners.items():
        for name in names:
            # One naive Bayes for each label would take longer than all the rest together.
            if labels.multilabel and "-nb" in name:
                continue
            classifier = choose("classifiers", name, registry)
            setups.append(
                Setup(
                    classifier.component,
                    scheme.component,
                    preparation=terms,
                    axes={"tokenizer": reading, "scheme": scheme.label, "classifier": name},
                    specs={"tokenizer": tokenizer, "scheme": scheme, "classifier": classifier},
                )
            )
    return setups
