"""The steps of an audit, in order."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError, counted
from tclf.base.labels import Labels
from tclf.base.registry import Registry
from tclf.corpus.corpus import Corpus
from tclf.corpus.texts import Texts
from tclf.features.near_copies import near_copies
from tclf.validation.splitter import Splitter
from tclf.workflows.audit import classes, leaks
from tclf.workflows.audit.choosing import guess, most_useful
from tclf.workflows.audit.panel import Panel
from tclf.workflows.audit.records import AuditedRow, Finding, labels_conflict
from tclf.workflows.audit.suspects import Opinion, first_opinion, second_opinion, trusted_rows
from tclf.workflows.audit.words import word_model, words_for
from tclf.workflows.experiment import Experiment
from tclf.workflows.splitting import column_of, splitter_for

MOST_UNLABELLED = 50_000
"""Of more, this many are drawn at random, which leaves plenty to choose from."""


class Auditor:
    """Judges a corpus's labels when it is made, and then gives each part of the audit.

    Its sheet holds the labelled texts and then the unlabelled ones. Places are among those.
    """

    def __init__(
        self, corpus: Corpus, experiment: Experiment, registry: Registry, jobs: int | None
    ) -> None:
        self._corpus, self._sheet = corpus, _with_unlabelled(corpus, experiment)
        own = splitter_for(corpus, experiment)
        self._copy_groups = own.units
        if experiment.group_column:
            self._copy_groups = near_copies(corpus.texts, corpus.text_ids)
        self._splitter = splitter = own.take(_lenders(len(corpus), len(self._sheet)))
        self._panel = panel = Panel.of(self._sheet.texts, own, experiment, registry, jobs)

        labelled = np.arange(len(corpus))
        divided = _required(own.within(labelled, leaks.FOLDS))
        predicted, right = panel.quick_answers(divided)
        self._of_placeholders, aside = classes.placeholders(
            corpus.labels, divided.trials.truth, predicted
        )
        is_placeholder = corpus.labels.indicator[:, aside].getnnz(axis=1) > 0
        self._placeholders, judged = labelled[is_placeholder], labelled[~is_placeholder]
        _required(splitter.within(judged))
        self._of_columns = list(leaks.telling_columns(corpus, panel, divided, right))

        self._first = first_opinion(panel, splitter, judged)
        self.opinion = second_opinion(panel, splitter, self._first)
        trusted = trusted_rows(self.opinion, splitter.labels)
        self._trusted = panel.words.training_set(splitter.labels, trusted, panel.jobs)
        self._word_model = word_model(self._trusted, panel)

    def findings(self) -> list[Finding]:
        judged = self._corpus.labels.take(self.opinion.rows)
        return [
            *leaks.pasted_labels(self._corpus),
            *self._of_columns,
            *_of_wrong_labels(self.opinion),
            *_of_copies(self.copies),
            *self._of_placeholders,
            *classes.tiny_classes(judged),
            *classes.confusable_pairs(judged, self._first.scores),
            *_of_unlabelled(len(self._corpus.unlabelled), len(self.to_label)),
        ]

    @cached_property
    def suspects(self) -> list[AuditedRow]:
        opinion, worst = self.opinion, self.opinion.worst()
        places, scores = opinion.rows[worst], opinion.chances[worst].tolist()
        given = self._corpus.labels.take(places)
        rows = self._suggestions(places, opinion.suggested.take(worst), against=given)
        return [replace(row, score=score) for row, score in zip(rows, scores, strict=True)]

    @cached_property
    def copies(self) -> list[list[AuditedRow]]:
        groups = self._copy_groups
        places = np.flatnonzero(np.bincount(groups)[groups] > 1)
        members: dict[int, list[AuditedRow]] = {}
        for group, row in zip(groups[places].tolist(), self._described(places), strict=True):
            members.setdefault(group, []).append(row)
        return sorted(members.values(), key=lambda rows: (not labels_conflict(rows), -len(rows)))

    @cached_property
    def placeholders(self) -> list[AuditedRow]:
        if not len(self._placeholders):
            return []
        answers, _ = self._guesses
        return self._suggestions(
            self._placeholders, answers.take(np.arange(len(self._placeholders)))
        )

    @cached_property
    def to_label(self) -> list[AuditedRow]:
        if not len(places := self._unlabelled):
            return []
        answers, margins = self._guesses
        waiting = Corpus(
            "", Texts.of(self._sheet.texts.take(places)), self._sheet.labels.take(places)
        )
        copies, first = near_copies(waiting.texts, waiting.text_ids), len(self._placeholders)
        chosen = most_useful(margins[first:], self._panel.words.matrix[places], copies)
        return self._suggestions(places[chosen], answers.take(first + chosen))

    @property
    def _unlabelled(self) -> Array:
        return np.arange(len(self._corpus), len(self._sheet))

    @cached_property
    def _guesses(self) -> tuple[Labels, Array]:
        """The answers and their margins, for the placeholders and then the unlabelled texts."""
        waiting = np.append(self._placeholders, self._unlabelled)
        return guess(self._panel, self._splitter, self.opinion.rows, waiting, self.opinion.weights)

    def _described(self, places: Array) -> list[AuditedRow]:
        sheet, found = self._sheet, []
        ids = sheet.columns.get("id")
        texts, labels = sheet.texts.take(places), sheet.labels.take(places).decode()
        for place, text, label in zip(places.tolist(), texts, labels, strict=True):
            given = label if place < len(self._corpus) else None
            found.append(
                AuditedRow(int(sheet.rows[place]), ids[place] if ids else None, text, given)
            )
        return found

    def _suggestions(
        self, places: Array, suggested: Labels, against: Labels | None = None
    ) -> list[AuditedRow]:
        stances = suggested.indicator.astype(np.int8)
        if against is not None:
            stances = stances - against.indicator
        words = words_for(self._word_model, self._trusted, self._panel.words, places, stances)
        parts = zip(self._described(places), suggested.decode(), words, strict=True)
        return [replace(row, suggested=name, words=own) for row, name, own in parts]


def _with_unlabelled(corpus: Corpus, experiment: Experiment) -> Corpus:
    unlabelled = corpus.unlabelled
    kept = np.random.RandomState(experiment.seed).permutation(len(unlabelled)) < MOST_UNLABELLED
    texts = Texts(chain(corpus.texts.chunks(), unlabelled.texts.where(kept).chunks()))
    columns = {}
    if name := experiment.id:
        columns["id"] = [*column_of(corpus, name), *compress(unlabelled.columns[name], kept)]
    labels = corpus.labels.take(_lenders(len(corpus), len(texts)))
    rows = np.append(corpus.rows, unlabelled.rows[kept])
    return Corpus(corpus.name, texts, labels, columns, rows=rows)


def _lenders(labelled: int, texts: int) -> Array:
    """Whose label each text has. The unlabelled borrow the first, and no fit is ever shown them."""
    return np.append(np.arange(labelled), np.zeros(texts - labelled, int))


def _required(divided: Splitter) -> Splitter:
    if not divided.splits:
        raise InputError("An audit needs at least two different labelled texts or groups.")
    return divided


def _of_wrong_labels(opinion: Opinion) -> Iterator[Finding]:
    if likely := np.count_nonzero(opinion.log_odds > 0):
        wrong = opinion.estimated_wrong
        yield Finding(
            "wrong_labels",
            f"About {wrong:,} of {len(opinion.rows):,} labels ({wrong / len(opinion.rows):.1%}) "
            f"are probably wrong. Check the suspects from the top; {likely:,} of them "
            f"{'is' if likely == 1 else 'are'} more likely wrong than right.",
        )


def _of_copies(copies: list[list[AuditedRow]]) -> Iterator[Finding]:
    if conflicts := list(filter(labels_conflict, copies)):
        first, *others = min(conflicts, key=len)
        other = next(row for row in others if row.label != first.label)
        yield Finding(
            "conflicting_labels",
            f"Labels conflict within {counted(len(conflicts), 'group')} of near-copies, as in rows "
            f"{first.row} and {other.row}. Where the texts mean the same, give them one label.",
        )
    if copies:
        texts = sum(map(len, copies))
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
