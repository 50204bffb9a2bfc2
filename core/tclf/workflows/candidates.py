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
LAST_RESORT = 1.05 * USEFUL
"""For the cheapest way to read characters, without which none would be read."""
COSTLY = 5e7
SEVERAL_CLASSES = 5

_WORDS = "word"
_PAIRS = "stem:punctuation=true:ngrams=1-2"
_TRIPLES = "stem:punctuation=true:ngrams=1-3"
_CHARACTERS = "char:ngrams=1-5"
_FEWER_CHARACTERS = "char:ngrams=3-4"
_WORD_PARTS = "char:within-words=true:ngrams=3-5"
_LONG_WORD_PARTS = "char:within-words=true:ngrams=4-5"
COUNTS_PER_BYTE = {
    _WORDS: 0.15,
    _PAIRS: 0.3,
    _TRIPLES: 0.45,
    _CHARACTERS: 3.0,
    _FEWER_CHARACTERS: 1.8,
    _WORD_PARTS: 1.2,
    _LONG_WORD_PARTS: 0.7,
}
"""About how many distinct terms each tokenizer finds in a text, for each byte of it."""
COUNTS_PER_EXCERPT_BYTE = COUNTS_PER_BYTE | {_PAIRS: 0.35}
"""A short excerpt repeats fewer words."""


@dataclass(frozen=True)
class _Offer:
    """A way to cut texts into terms, and the most work that it is worth."""

    tokenizer: str
    worth: float
    min_df: int = 1
    excerpt: int = 0
    """As in `Terms`."""

    def work(self, texts: Texts, classes: int) -> float:
        if self.excerpt:
            nbytes = min(texts.nbytes, len(texts) * abs(self.excerpt))
            counts = COUNTS_PER_EXCERPT_BYTE[self.tokenizer] * nbytes
        else:
            counts = COUNTS_PER_BYTE[self.tokenizer] * texts.nbytes
        return counts * (classes + COUNTING_WORK)


def candidates(
    texts: Texts, labels: Labels, stop_words: Sequence[str], schemes: Sequence[Spec] = ()
) -> list[tuple[float, list[Setup]]]:
    """For each way to read the texts: its work, and its setups. `schemes` join the usual ones.

    They come in the order in which a limit on time lets them in.
    """
    found = []
    for alternatives in _offers(texts, labels):
        for offer in alternatives:
            work = offer.work(texts, len(labels.names))
            if work <= offer.worth:
                found.append((work, _setups(offer, work, labels, stop_words, schemes)))
                break
    return found


def _offers(texts: Texts, labels: Labels) -> list[list[_Offer]]:
    """Of each list, the first that is affordable is taken."""
    usual = EXCERPT_SHARE * np.median(texts.sizes())
    opening = int(np.clip(usual, LEAST_EXCERPT_BYTES, EXCERPT_BYTES))
    longer_opening, ending = 2 * opening, -opening
    first_words = max(opening // 3, FIRST_WORDS_BYTES)
    characters = _FEWER_CHARACTERS if len(labels.names) > MANY_CLASSES else _CHARACTERS
    return [
        [_Offer(_WORDS, np.inf)],
        [_Offer(_TRIPLES, USEFUL, min_df=2), _Offer(_PAIRS, ESSENTIAL, min_df=2)],
        [_Offer(_PAIRS, ESSENTIAL, excerpt=opening)],
        [
            _Offer(characters, USEFUL, min_df=2),
            _Offer(_WORD_PARTS, USEFUL, min_df=2),
            _Offer(_LONG_WORD_PARTS, LAST_RESORT, min_df=2),
        ],
        [_Offer(_PAIRS, MARGINAL, excerpt=longer_opening)],
        [_Offer(_PAIRS, MARGINAL, excerpt=ending)],
        [_Offer(_PAIRS, MARGINAL, excerpt=first_words)],
        [_Offer(_WORD_PARTS, MARGINAL, min_df=2, excerpt=opening)],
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
