"""What makes a score look better than it will be: labels in the texts, and related rows."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError, counted, some
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.validation.splitter import Splitter
from tclf.workflows.audit.panel import Panel
from tclf.workflows.audit.records import Finding
from tclf.workflows.splitting import group_numbers

SET_APART, AT_AN_END, ANYWHERE = 0.1, 0.5, 0.98
"""The share of a class's texts that must hold its name in each way, for it to count as pasted."""
LEAST_TEXTS = 3
LEAST_CONTRAST = 5
"""How much likelier a class's own texts must be to hold it than the others are."""
OTHERS_READ = 500
_OPENING = r"(?:^|[\n\[(<{|:=#*.?!：【。]|[-–—] )[ \t]*"
_CLOSING = r"[ \t]*(?:$|[\r\n\])>}|:*：】]|[-–—] |\.\s*$)"

FOLDS = 5
MOST_COLUMNS = 6
LEAST_DROP, STANDARD_ERRORS = 0.02, 2.5
FOLLOWS, RESTATES = 0.5, 0.8
"""By `_agreement`. A column follows the label if texts of one class share its value, and also
gives it away if texts with one value share a class."""


def pasted_labels(corpus: Corpus) -> Iterator[Finding]:
    labels = corpus.labels
    finders = list(map(_finder, labels.names))
    holders: dict[tuple[int, float], list[int]] = defaultdict(list)
    classes = np.split(labels.indicator.indices, labels.indicator.indptr[1:-1])
    for place, (text, own) in enumerate(zip(corpus.texts, classes, strict=True)):
        for number in own.tolist():
            for way in finders[number](text):
                holders[number, way].append(place)
    sampled = np.random.RandomState(0).permutation(len(corpus))[:OTHERS_READ]
    sample = corpus.texts.take(sampled)
    pasted: dict[float, dict[int, list[int]]] = defaultdict(dict)
    for (number, way), places in holders.items():
        share = len(places) / labels.sizes[number]
        if len(places) < LEAST_TEXTS or share < way:
            continue
        others = np.flatnonzero(~labels.holds(number)[sampled])
        elsewhere = sum(way in finders[number](sample[other]) for other in others)
        if LEAST_CONTRAST * elsewhere <= share * len(others):
            pasted[way][number] = places
    # One class may well be named after its key word. It is suspicious when most of them are.
    found = pasted[ANYWHERE] if 2 * len(pasted[ANYWHERE]) > len(finders) else {}
    if found := found | pasted[AT_AN_END] | pasted[SET_APART]:
        rows = corpus.rows[np.unique(np.concatenate(list(found.values())))]
        yield Finding(
            "label_leak",
            f"The label's own name seems to be pasted in {counted(len(rows), 'text')} of "
            f"{some([labels.names[number] for number in found])}, as in row {rows[0]}. If new "
            "texts will not have it, this leak makes every score too high: take it out of them.",
        )


def _finder(name: Any) -> Callable[[str], list[float]]:
    """A function that gives the ways in which a text holds the name."""
    spelled = str(name).casefold()
    parts = [part for part in re.split(r"[\s_-]+", spelled) if part] or [spelled]
    longest_part = max(parts, key=len)
    word = r"(?<!\w)" + r"[\s_-]+".join(map(re.escape, parts)) + r"(?!\w)"
    apart = _OPENING + word + _CLOSING
    if re.search(r"\w[_./]\w", spelled):  # Nobody writes card_arrival in a sentence.
        apart += "|" + re.escape(spelled)
    patterns = {SET_APART: apart, AT_AN_END: rf"^\W*{word}|{word}\s*$", ANYWHERE: word}

    def ways_in(text: str) -> list[float]:
        text = text.casefold()
        if longest_part not in text:
            return []
        return [way for way, pattern in patterns.items() if re.search(pattern, text)]

    return ways_in


def telling_columns(
    corpus: Corpus, panel: Panel, divided: Splitter, right: Array
) -> Iterator[Finding]:
    """`right` is for the trials of `divided`, whose folds know nothing of the columns."""
    kinds = _label_kinds(corpus.labels)
    groups = {name: group_numbers(values) for name, values in corpus.columns.items()}
    agreements = {name: _agreement(group, kinds) for name, group in groups.items()}
    usual = right[np.argsort(divided.trials.rows)]
    units, tried = len(np.unique(divided.units)), 0
    for name in sorted(groups, key=lambda name: -agreements[name]):
        if _agreement(kinds, groups[name]) >= FOLLOWS:
            # Holding its values out would hold whole classes out.
            if agreements[name] >= RESTATES:
                yield Finding(
                    "label_column",
                    f"The column {some([name])} gives the label away. Keep it out of --text, "
                    "unless new rows will have it too.",
                )
            continue
        apart = divided.grouped(groups[name])
        sizes = np.unique(apart.units, return_counts=True)[1]
        if abs(len(sizes) - units) < LEAST_DROP * units or len(sizes) < FOLDS:
            continue
        if sizes.max() > len(corpus) / 2:
            continue
        tried += 1
        if tried > MOST_COLUMNS:
            continue
        try:
            apart = apart.in_folds(FOLDS)
        except InputError:  # Its groups hold the same texts.
            continue
        _, right_apart = panel.quick_answers(apart)
        grouped = right_apart[np.argsort(apart.trials.rows)]
        if _is_real_drop(usual.astype(float) - grouped, apart.units):
            yield Finding(
                "group_leak",
                f"Rows with the same {some([name])} resemble each other: accuracy falls from "
                f"{usual.mean():.1%} to {grouped.mean():.1%} when each is held out whole. To "
                f"score on new ones without this leak, use --group-column {shlex.quote(name)}.",
            )


def _label_kinds(labels: Labels) -> Array:
    """A number for each text, equal where the whole set of labels is."""
    if not labels.multilabel:
        return labels.values
    marks = np.random.RandomState(0).randint(1 << 48, size=len(labels.names), dtype=np.int64)
    return np.unique(labels.indicator @ marks, return_inverse=True)[1]


def _agreement(groups: Array, kinds: Array) -> float:
    """How much more often than by chance two texts of a group are of one kind, from 0 to 1."""

    def pairs(values: Array) -> float:
        sizes = np.unique(values, return_counts=True)[1].astype(float)
        return float(sizes @ (sizes - 1))

    chance = pairs(kinds) / len(kinds) ** 2
    alike = pairs(groups.astype(np.int64) * (kinds.max() + 1) + kinds) / max(pairs(groups), 1)
    return (alike - chance) / (1 - chance)


def _is_real_drop(losses: Array, units: Array) -> bool:
    """The standard error is over groups, whose texts rise and fall together."""
    drop = losses.mean()
    error = np.sqrt(np.square(np.bincount(units, losses - drop)).sum()) / len(losses)
    return bool(drop >= max(LEAST_DROP, STANDARD_ERRORS * error))
