"""What `--auto` tries. It is the same for every corpus, but for what size rules out."""

from dataclasses import dataclass

import numpy as np

from tclf.corpus.corpus import Corpus

_RATIO = "nb-ratio:alpha=0.25:local=log:pooling=per-class"
LEARNERS = {
    "tf:local=log": ["linear-svm"],
    "tfidf:local=log": ["linear-svm", "complement-nb:alpha=0.1"],
    "tf-bdc:local=log": ["logistic:C=20"],
    _RATIO: ["linear-svm:C=0.5", "linear-svm:C=3"],
    "nb-ratio:pooling=per-class": ["linear-svm:C=2"],
}
"""The classifiers for each scheme."""
EXCERPT_LEARNERS = {"tf-bdc:local=log": ["logistic:C=20"], _RATIO: ["linear-svm"]}

EXCERPT_BYTES = 240
"""About a title and a first sentence. Short texts give up less: `EXCERPT_SHARE` of the median."""
EXCERPT_SHARE = 0.4
MOST_WEIGHTS = 6_000_000
"""Classes times terms in one table. Beyond it, the rarest terms are left out."""
LEAST_TERMS = 20_000
MANY_CLASSES = 32
"""Beyond this, reading each term's weights is what prediction spends its time on."""


@dataclass(frozen=True)
class Reading:
    """One way to cut texts into terms."""

    tokenizer: str
    min_df: int
    terms_per_byte: float
    """Roughly how many counts it makes, which decides its cost."""
    most_work: float = np.inf
    excerpt: int = 0

    def work(self, corpus: Corpus) -> float:
        """Counts times the classes that each is read for, plus a few for reading it at all."""
        nbytes = min(corpus.texts.nbytes, len(corpus) * abs(self.excerpt) or np.inf)
        return self.terms_per_byte * nbytes * (len(corpus.labels.names) + 8)

    def learners(self, multilabel: bool) -> dict[str, list[str]]:
        table = EXCERPT_LEARNERS if self.excerpt else LEARNERS
        # One naive Bayes for each label would take longer than all the rest together.
        return {
            scheme: [name for name in names if not (multilabel and "-nb" in name)]
            for scheme, names in table.items()
        }

    def __str__(self) -> str:
        end = "first" if self.excerpt > 0 else "last"
        return self.tokenizer + f" of the {end} {abs(self.excerpt)} bytes" * bool(self.excerpt)


def readings(corpus: Corpus) -> list[Reading]:
    """In the order in which a limit on time lets them in."""
    lengths = np.concatenate([np.diff(chunk.offsets) for chunk in corpus.texts.chunks()])
    size = int(np.clip(EXCERPT_SHARE * np.median(lengths), 16, EXCERPT_BYTES))
    phrases, parts = "stem:punctuation=true:ngrams=", "char:within-words=true:ngrams="
    # Of each list, the first that is affordable.
    alternatives = [
        [Reading("word", 1, 0.15)],
        [Reading(phrases + "1-3", 2, 0.45, 2e8), Reading(phrases + "1-2", 2, 0.3, 1e10)],
        [Reading(phrases + "1-2", 1, 0.35, 1e10, size)],
        [
            Reading("char:ngrams=3-4", 2, 1.8, 2e8)
            if len(corpus.labels.names) > MANY_CLASSES
            else Reading("char:ngrams=1-5", 2, 3.0, 2e8),
            Reading(parts + "3-5", 2, 1.2, 2e8),
            Reading(parts + "4-5", 2, 0.7, 2.1e8),
        ],
        [Reading(phrases + "1-2", 1, 0.35, 1e8, 2 * size)],
        [Reading(phrases + "1-2", 1, 0.35, 1e8, -size)],
        [Reading(phrases + "1-2", 1, 0.35, 1e8, max(size // 3, 9))],
        [Reading(parts + "3-5", 2, 1.2, 1e8, size)],
    ]
    affordable = (
        [one for one in some if one.work(corpus) <= one.most_work] for some in alternatives
    )
    return [some[0] for some in affordable if some]
