"""The steps of an audit, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.labels import Labels
from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.corpus.texts import Texts
from tclf.features.near_copies import near_copies
from tclf.features.specs import choose_many
from tclf.features.vectors import Vectors
from tclf.learning.setup import Setup
from tclf.validation.splitter import Splitter
from tclf.validation.vector_methods import KernelRidge
from tclf.workflows.audit import classes, leaks
from tclf.workflows.audit.choosing import guess, most_useful
from tclf.workflows.audit.classes import counted
from tclf.workflows.audit.panel import Panel
from tclf.workflows.audit.records import (
    AuditResults,
    Copies,
    Finding,
    SheetRow,
    Suggestion,
    Suspect,
)
from tclf.workflows.audit.suspects import Opinion, first_opinion, second_opinion, trusted_rows
from tclf.workflows.audit.words import Witness
from tclf.workflows.design import column_of, splitter_for
from tclf.workflows.experiment import Experiment

MOST_UNLABELLED = 50_000
"""Of more, this many are drawn at random, which leaves plenty to choose from."""


def run_audit(
    corpus: Corpus, experiment: Experiment, registry: Registry, jobs: int | None
) -> AuditResults:
    sheet = _Sheet.of(corpus, experiment)
    own = splitter_for(corpus, experiment)
    panel = Panel.of(sheet.texts, own, _encoder_setups(experiment, registry), registry, jobs)
    splitter, labelled = sheet.extended(own), np.arange(len(corpus))

    divided = _required(own.within(labelled, leaks.FOLDS))
    held, right = panel.right(divided)
    assert held.predicted is not None
    of_placeholders, aside = classes.placeholders(
        corpus.labels, divided.trials.truth, held.predicted
    )
    is_placeholder = corpus.labels.indicator[:, aside].getnnz(axis=1) > 0
    rows = labelled[~is_placeholder]
    _required(splitter.within(rows))

    first = first_opinion(panel, splitter, rows)
    opinion = second_opinion(panel, splitter, first)
    witness = Witness(panel, splitter.labels, trusted_rows(opinion, splitter.labels))
    groups = own.units
    if experiment.group_column:
        groups = near_copies(corpus.texts, corpus.text_ids)
    copies = _copies(sheet, groups)

    waiting = np.append(labelled[is_placeholder], np.arange(len(corpus), len(sheet.texts)))
    placeholders, to_label = [], []
    if len(waiting):
        answers, margins = guess(panel, splitter, rows, waiting, opinion.weights)
        count = np.count_nonzero(is_placeholder)
        chosen = count + _chosen(sheet, panel, waiting[count:], margins[count:])
        placeholders, to_label = (
            sheet.suggestions(waiting[places], answers.take(places), witness)
            for places in (np.arange(count), chosen)
        )

    findings = [
        *leaks.pasted_labels(corpus),
        *leaks.telling_columns(corpus, panel, divided, right),
        *_of_wrong_labels(opinion),
        *_of_copies(copies),
        *of_placeholders,
        *classes.tiny_classes(corpus.labels.take(rows)),
        *classes.confusable_pairs(corpus.labels.take(rows), first.scores),
        *_of_unlabelled(len(corpus.unlabelled), len(to_label)),
    ]
    return AuditResults(
        corpus.name,
        len(corpus),
        len(corpus.labels.names),
        experiment.id,
        findings,
        opinion.estimated_wrong,
        _suspects(sheet, opinion, witness),
        copies,
        placeholders,
        to_label,
    )


@dataclass(frozen=True, eq=False)
class _Sheet:
    """The labelled texts and then the unlabelled ones, with what the user knows each by."""

    texts: Texts
    labels: Labels
    """Of the labelled ones."""
    rows: Array
    ids: Sequence[str | None]

    @classmethod
    def of(cls, corpus: Corpus, experiment: Experiment) -> "_Sheet":
        unlabelled = corpus.unlabelled
        drawn = np.random.RandomState(experiment.seed).permutation(len(unlabelled))
        kept = drawn < MOST_UNLABELLED
        texts = Texts(chain(corpus.texts.chunks(), unlabelled.texts.where(kept).chunks()))
        ids: list[Any] = [None] * len(texts)
        if name := experiment.id:
            ids = column_of(corpus, name)
            ids = ids + [unlabelled.columns[name][place] for place in np.flatnonzero(kept)]
        return cls(texts, corpus.labels, np.append(corpus.rows, unlabelled.rows[kept]), ids)

    def extended(self, splitter: Splitter) -> Splitter:
        """Over all the texts. The unlabelled borrow a label, which no fit is ever shown."""
        known, extra = len(self.labels), len(self.texts) - len(self.labels)
        return splitter.take(np.append(np.arange(known), np.zeros(extra, int)))

    def described(self, places: Array) -> list[SheetRow]:
        is_labelled = places < len(self.labels)
        given = iter(self.labels.take(places[is_labelled]).decode())
        return [
            SheetRow(
                int(self.rows[place]), self.ids[place], text, next(given) if has_label else None
            )
            for place, text, has_label in zip(
                places, self.texts.take(places), is_labelled, strict=True
            )
        ]

    def suggestions(
        self, places: Array, suggested: Labels, witness: Witness, against: Labels | None = None
    ) -> list[Suggestion]:
        stances = suggested.indicator.astype(np.int8)
        if against is not None:
            stances = stances - against.indicator
        parts = self.described(places), suggested.decode(), witness.words(places, stances)
        return [
            Suggestion(**vars(row), suggested=name, words=words)
            for row, name, words in zip(*parts, strict=True)
        ]


def _encoder_setups(experiment: Experiment, registry: Registry) -> list[Setup]:
    encoders = choose_many("encoders", experiment.encoders, registry) if experiment.encoders else []
    return [Setup(KernelRidge(0), preparation=Vectors.of(encoder)) for encoder in encoders]


def _required(divided: Splitter) -> Splitter:
    if not divided.splits:
        raise InputError("An audit needs at least two different labelled texts or groups.")
    return divided


def _suspects(sheet: _Sheet, opinion: Opinion, witness: Witness) -> list[Suspect]:
    worst = opinion.worst()
    places, suggested = opinion.rows[worst], opinion.suggested.take(worst)
    suggestions = sheet.suggestions(places, suggested, witness, sheet.labels.take(places))
    return [
        Suspect(**vars(suggestion), score=score)
        for suggestion, score in zip(suggestions, opinion.chances[worst].tolist(), strict=True)
    ]


def _copies(sheet: _Sheet, groups: Array) -> list[Copies]:
    places = np.flatnonzero(np.bincount(groups)[groups] > 1)
    kinds = leaks.label_kinds(sheet.labels)
    members: dict[int, list[SheetRow]] = {}
    for group, row in zip(groups[places].tolist(), sheet.described(places), strict=True):
        members.setdefault(group, []).append(row)
    conflicting = set(groups[kinds != kinds[groups]].tolist())
    copies = [Copies(rows, group in conflicting) for group, rows in members.items()]
    return sorted(copies, key=lambda group: (not group.conflicting, -len(group.members)))


def _chosen(sheet: _Sheet, panel: Panel, places: Array, margins: Array) -> Array:
    if not len(places):
        return places
    unlabelled = Corpus("", Texts.of(sheet.texts.take(places)), sheet.labels)
    copies = near_copies(unlabelled.texts, unlabelled.text_ids)
    return most_useful(margins, panel.words.matrix[places], copies)


def _of_wrong_labels(opinion: Opinion) -> Iterator[Finding]:
    if likely := np.count_nonzero(opinion.log_odds > 0):
        wrong = opinion.estimated_wrong
        yield Finding(
            "wrong_labels",
            f"About {wrong:,} of {len(opinion.rows):,} labels ({wrong / len(opinion.rows):.1%}) "
            f"are probably wrong. Check the suspects from the top; {likely:,} of them "
            f"{'is' if likely == 1 else 'are'} more likely wrong than right.",
        )


def _of_copies(copies: list[Copies]) -> Iterator[Finding]:
    if conflicts := [group for group in copies if group.conflicting]:
        first, *others = min(conflicts, key=lambda group: len(group.members)).members
        other = next(row for row in others if row.label != first.label)
        yield Finding(
            "conflicting_labels",
            f"Labels conflict within {counted(len(conflicts), 'group')} of near-copies, as in rows "
            f"{first.row} and {other.row}. Where the texts mean the same, give them one label.",
        )
    if copies:
        texts = sum(len(group.members) for group in copies)
        yield Finding(
            "near_duplicates",
            f"{texts:,} texts are duplicates or near-copies, in {counted(len(copies), 'group')}. "
            "tclf keeps each group in one fold, so they do not inflate its scores.",
        )


def _of_unlabelled(unlabelled: int, chosen: int) -> Iterator[Finding]:
    if chosen:
        yield Finding(
            "unlabelled",
            f"Rows with no label: {unlabelled:,}. Label a batch from the top of the list of "
            f"{chosen:,}, then audit again.",
        )
