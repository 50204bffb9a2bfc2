"""Classes that are placeholders, are tiny, or cannot be told apart."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import some
from tclf.base.labels import Labels
from tclf.corpus.classes import class_key
from tclf.validation.metrics import f1_by_class
from tclf.workflows.audit.records import Finding

TINY = 10
LEARNED_F1 = 0.5
"""A class that scores this is about something, whatever its name."""
LEAST_CONFUSION, LEAST_AUC = 0.15, 0.75
"""A pair is reported if so many of its texts are taken for the other, and the AUC is below this."""
MOST_NAMED = 10

_PLACEHOLDER = re.compile(
    r"[?？]+|#?n[/\\.] ?a\.?|tb[dca]|t\.b\.[dc]\.?|to ?do|to be (determined|decided|confirmed)"
    r"|null|nan|#(ref!|value!|name\?)|\(blank\)|<na>|\\n|un(label+ed|assigned|defined)"
    r"|(please )?(select|choose)( one)?\.*|not (set|applicable)|no label"
)
_PERHAPS_A_PLACEHOLDER = re.compile(
    r"[-–—_.*/]+|x{2,}|na|none|nil|blank|empty|missing|unknown|unsure|not sure|pending"
    r"|un(categori[sz]ed|classified|specified|sorted)"
)


def placeholders(labels: Labels, truth: Labels, predicted: Labels) -> tuple[list[Finding], Array]:
    """Findings, and which classes are to be set aside. `truth` and `predicted` are held out."""
    is_learned = f1_by_class(truth, predicted) >= LEARNED_F1
    keys = [class_key(name) for name in labels.names]
    sure = np.array([_PLACEHOLDER.fullmatch(key) is not None for key in keys])
    perhaps = np.array([_PERHAPS_A_PLACEHOLDER.fullmatch(key) is not None for key in keys])
    aside = (sure | perhaps) & ~is_learned
    if np.count_nonzero(~aside) < 2:
        aside[:] = False
    advice = {
        "Label those rows, or empty their cells, or a model will learn to answer so.": (
            aside | (sure & ~is_learned)
        ),
        "Their texts have much in common, so they may deserve a real name.": sure & is_learned,
    }
    findings = [
        Finding(
            "placeholder_class",
            f"These look like placeholders, not classes: {_sized(labels, numbers)}. {sentence}",
        )
        for sentence, chosen in advice.items()
        if (numbers := np.flatnonzero(chosen).tolist())
    ]
    return findings, aside


def tiny_classes(labels: Labels) -> Iterator[Finding]:
    sizes, names = labels.sizes, list(map(str, labels.names))
    tiny = [number for number in np.argsort(sizes, kind="stable") if 0 < sizes[number] < TINY]
    if not tiny:
        return
    message = f"Under {TINY} texts are too few to learn or to score well: {_sized(labels, tiny)}."
    larger = [name for name, size in zip(names, sizes, strict=True) if size >= TINY]
    for number in tiny[:MOST_NAMED]:
        for meant in get_close_matches(names[number], larger, 1, cutoff=0.85):
            message += f" Is {some([names[number]])} a misspelling of {some([meant])}?"
    yield Finding("tiny_class", f"{message} Label more of them, or merge them into others.")


def confusable_pairs(labels: Labels, scores: Array) -> Iterator[Finding]:
    """From held-out text-by-class scores."""
    if labels.multilabel:
        return
    given, answers, sizes = labels.values, scores.argmax(1), labels.sizes
    pairs = np.sort(np.stack([given, answers], 1)[given != answers], axis=1)
    found = []
    for (one, other), confused in Counter(map(tuple, pairs.tolist())).items():
        smaller = min(sizes[one], sizes[other])
        if smaller < TINY or confused < 2 * LEAST_CONFUSION * smaller:
            continue
        leads = scores[:, one] - scores[:, other]
        if (auc := _auc(leads[given == one], leads[given == other])) < LEAST_AUC:
            found.append((auc, one, other, confused))
    for _, one, other, confused in sorted(found)[:MOST_NAMED]:
        yield Finding(
            "confusable_classes",
            f"{some([labels.names[one]])} and {some([labels.names[other]])} can hardly be told "
            f"apart: {confused:,} of their {sizes[one] + sizes[other]:,} texts are taken for the "
            "other. Merge them, or write down what separates them and relabel.",
        )


def _sized(labels: Labels, numbers: list[int]) -> str:
    named = (f"{some([labels.names[at]])} ({labels.sizes[at]:,})" for at in numbers[:MOST_NAMED])
    more = len(numbers) - MOST_NAMED
    return ", ".join(named) + (f" and {more:,} more" if more > 0 else "")


def _auc(higher: Array, lower: Array) -> float:
    lower = np.sort(lower)
    below = lower.searchsorted(higher, "left") + lower.searchsorted(higher, "right")
    return float(below.mean() / (2 * len(lower)))
