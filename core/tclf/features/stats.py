"""What a scheme or selector may know about the training documents."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.base.labels import Labels, positive_number
from tclf.base.memo import Memo
from tclf.base.memory import require_memory
from tclf.features.matrices import csr, for_kernels

BYTES_A_CELL = 64
"""A formula holds about eight class-by-term arrays at once."""


def _frozen(values: Any) -> Array:
    """Many schemes share one set of statistics, so none may change it."""
    array = np.asarray(values, float)
    array.flags.writeable = False
    return array


def _dense(table: sparse.csc_matrix) -> Array:
    classes, terms = table.shape
    require_memory(
        BYTES_A_CELL * classes * terms,
        f"A formula on {classes:,} classes and all {terms:,} terms at once",
        "Raise --min-df or, if it treats each term separately, declare termwise = True.",
    )
    return _frozen(table.toarray(order="C"))


def _sum_squares(counts: Matrix, members: Matrix) -> sparse.csc_matrix:
    squared = csr(counts.data.astype(float) ** 2, counts.indices, counts.indptr, counts.shape[1])
    return (members @ squared).tocsc()


def _add_tables(first: Callable[[], Matrix], second: Callable[[], Matrix]) -> Matrix:
    return first() + second()


def _take_terms(table: Callable[[], Matrix], terms: slice | Array) -> Matrix:
    return table()[:, terms]


@dataclass(frozen=True, eq=False)
class TermStats:
    """Counts over the training documents, as read-only floats, so that products cannot overflow.

    Class-by-term: `tp`, `fn`, `fp`, `tn` (the papers' A, B, C, D), `tpr`, `fpr`, `class_tf`,
    `class_tf_squared`.
    By term: `df`, `total_tf`, `tf_log_tf`, `class_frequency`.
    By class, as columns that broadcast over terms: `class_sizes`, `class_tokens`, `class_postings`.
    Every term is in at least one document, and every class has at least one document.
    """

    n_documents: float
    n_terms: int
    """The size of the whole vocabulary, even where these are the statistics of a block of it."""
    n_tokens: float
    n_postings: float
    """The sum of `df` over the whole vocabulary."""
    df: Array
    total_tf: Array
    tf_log_tf: Array
    """The sum of tf log tf over documents, which entropy weights need."""
    class_sizes: Array
    class_tokens: Array
    class_postings: Array
    """The sum of `tp` over the whole vocabulary."""
    sparse_tp: sparse.csc_matrix
    sparse_class_tf: sparse.csc_matrix
    class_names: tuple[Any, ...]
    _squares: Callable[[], sparse.csc_matrix]
    """Few formulas want `class_tf_squared`, so it is counted when it is first read."""
    positive: int | None = None
    """The row of the class that the user named as positive, if any."""

    @classmethod
    def of(cls, counts: Matrix, labels: Labels) -> "TermStats":
        """From a document-by-term count matrix that stores no zeros."""
        counts = for_kernels(counts)
        if counts.shape[0] != len(labels):
            raise ValueError(f"There are {counts.shape[0]} documents but {len(labels)} labels.")

        from tclf.kernels.rows import tabulate  # Loading a plugin must not load Numba.

        def sums(members: Matrix) -> list[Any]:
            starts, columns, values = tabulate(counts, members)
            shape = members.shape[0], counts.shape[1]
            return [sparse.csr_matrix((part, columns, starts), shape=shape) for part in values.T]

        by_class = sums(labels.members)
        # Where a document can be in several classes, or none, the classes do not add up to all.
        everyone = sparse.csr_matrix(np.ones((1, len(labels)))) if labels.multilabel else None
        overall = by_class if everyone is None else sums(everyone)
        totals = [np.bincount(part.indices, part.data, counts.shape[1]) for part in overall]
        squares = partial(Memo().get, "squares", partial(_sum_squares, counts, labels.members))
        tp, class_tf = by_class[:2]
        return cls._build(len(labels), labels.sizes, tp, class_tf, totals, labels.names, squares)

    @classmethod
    def from_table(cls, tp: Any, class_sizes: Any, class_tf: Any = None) -> "TermStats":
        """From a paper's worked example: documents holding each term, class by term."""
        tp = np.asarray(tp, float)
        class_tf = tp if class_tf is None else np.asarray(class_tf, float)
        # The table does not say how occurrences spread over documents; evenly is assumed.
        spread = class_tf * np.log(np.maximum(class_tf, 1) / np.maximum(tp, 1))
        totals = [tp.sum(0), class_tf.sum(0), spread.sum(0)]
        tables = sparse.csr_matrix(tp), sparse.csr_matrix(class_tf)
        squares = partial(sparse.csc_matrix, class_tf**2 / np.maximum(tp, 1))
        names = tuple(range(len(tp)))
        return cls._build(sum(class_sizes), class_sizes, *tables, totals, names, squares)

    @classmethod
    def _build(
        cls,
        n: float,
        sizes: Any,
        tp: Any,
        class_tf: Any,
        totals: list[Array],
        names: Any,
        squares: Callable[[], sparse.csc_matrix],
    ) -> "TermStats":
        df, total_tf, tf_log_tf = map(_frozen, totals)
        return cls(
            n_documents=float(n),
            n_terms=tp.shape[1],
            n_tokens=float(total_tf.sum()),
            n_postings=float(df.sum()),
            df=df,
            total_tf=total_tf,
            tf_log_tf=tf_log_tf,
            class_sizes=_frozen(np.reshape(sizes, (-1, 1))),
            class_tokens=_frozen(class_tf.sum(1)),
            class_postings=_frozen(tp.sum(1)),
            sparse_tp=tp.tocsc(),
            sparse_class_tf=class_tf.tocsc(),
            class_names=names,
            _squares=squares,
        )

    def __add__(self, other: "TermStats") -> "TermStats":
        """The statistics of two sets of documents together, over the same terms and classes."""
        return self._build(
            self.n_documents + other.n_documents,
            self.class_sizes + other.class_sizes,
            self.sparse_tp + other.sparse_tp,
            self.sparse_class_tf + other.sparse_class_tf,
            [self.df + other.df, self.total_tf + other.total_tf, self.tf_log_tf + other.tf_log_tf],
            self.class_names,
            partial(_add_tables, self._squares, other._squares),
        )

    def __getitem__(self, terms: slice | Array) -> "TermStats":
        """The statistics of some terms. Totals still cover the whole vocabulary."""
        return replace(
            self,
            df=_frozen(self.df[terms]),
            total_tf=_frozen(self.total_tf[terms]),
            tf_log_tf=_frozen(self.tf_log_tf[terms]),
            sparse_tp=self.sparse_tp[:, terms],
            sparse_class_tf=self.sparse_class_tf[:, terms],
            _squares=partial(_take_terms, self._squares, terms),
        )

    @cached_property
    def distinct(self) -> tuple["TermStats", Array]:
        """Fewer terms, whose statistics stand for all, and the one that stands for each term.

        Most terms are rare, and rare terms of the same classes cannot be told apart.
        """
        salts = np.random.RandomState(0).randint(0, 2**64, self.n_classes + 1, np.uint64)
        tp = self.sparse_tp
        by_term = csr(tp.data.astype(np.uint64), tp.indices, tp.indptr, self.n_classes)
        occurrences = np.ascontiguousarray(self.total_tf).view(np.uint64)
        keys = by_term @ salts[1:] + (occurrences ^ (occurrences >> np.uint64(32))) * salts[0]
        # Only for these do the classes and the total settle every other statistic.
        is_plain = (self.df == 1) | ((self.total_tf == self.df) & (self.tf_log_tf == 0))
        plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
        keys = keys[plain] * np.uint64(2) + (self.df[plain] == 1)
        _, firsts, alike = np.unique(keys, return_index=True, return_inverse=True)
        stand_ins = np.empty(len(self.df), np.intp)
        stand_ins[plain], stand_ins[others] = alike, len(firsts) + np.arange(len(others))
        return self[np.append(plain[firsts], others)], stand_ins

    def with_positive(self, label: Any) -> "TermStats":
        if label is None:
            return self
        return replace(self, positive=positive_number(self.class_names, label))

    @property
    def n_classes(self) -> int:
        return len(self.class_sizes)

    @cached_property
    def tp(self) -> Array:
        """A: documents in the class that hold the term."""
        return _dense(self.sparse_tp)

    @cached_property
    def fn(self) -> Array:
        """B: documents in the class that lack the term."""
        return _frozen(self.class_sizes - self.tp)

    @cached_property
    def fp(self) -> Array:
        """C: documents outside the class that hold the term."""
        return _frozen(self.df - self.tp)

    @cached_property
    def tn(self) -> Array:
        """D: documents outside the class that lack the term."""
        return _frozen(self.n_documents - self.class_sizes - self.fp)

    @cached_property
    def tpr(self) -> Array:
        return _frozen(self.tp / self.class_sizes)

    @cached_property
    def fpr(self) -> Array:
        return _frozen(self.fp / np.maximum(self.n_documents - self.class_sizes, 1))

    @cached_property
    def class_tf(self) -> Array:
        """The term's occurrences in the class."""
        return _dense(self.sparse_class_tf)

    @cached_property
    def class_tf_squared(self) -> Array:
        """The sum of tf squared over the class's documents, which gives variances."""
        return _dense(self._squares())

    @cached_property
    def class_frequency(self) -> Array:
        """The number of classes that hold the term; 1 if only unlabelled documents do."""
        return _frozen(np.maximum(np.diff(self.sparse_tp.indptr), 1))
