"""What a scheme or selector may know about the training documents."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from tclf.base.arrays import Array, Matrix
from tclf.base.labels import Labels, positive_number
from tclf.features.matrices import for_kernels


def _frozen(values: Any) -> Array:
    """Many schemes share one set of statistics, so none may change it."""
    array = np.asarray(values, float)
    array.flags.writeable = False
    return array


@dataclass(frozen=True, eq=False)
class TermStats:
    """Counts over the training documents, as read-only floats, so that products cannot overflow.

    Class-by-term: `tp`, `fn`, `fp`, `tn` (the papers' A, B, C, D), `tpr`, `fpr`, `class_tf`.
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
        return cls._build(len(labels), labels.sizes, by_class[0], by_class[1], totals, labels.names)

    @classmethod
    def from_table(cls, tp: Any, class_sizes: Any, class_tf: Any = None) -> "TermStats":
        """From a paper's worked example: documents holding each term, class by term."""
        tp = np.asarray(tp, float)
        class_tf = tp if class_tf is None else np.asarray(class_tf, float)
        # The table does not say how occurrences spread over documents; evenly is assumed.
        spread = class_tf * np.log(np.maximum(class_tf, 1) / np.maximum(tp, 1))
        totals = [tp.sum(0), class_tf.sum(0), spread.sum(0)]
        tables = sparse.csr_matrix(tp), sparse.csr_matrix(class_tf)
        return cls._build(sum(class_sizes), class_sizes, *tables, totals, tuple(range(len(tp))))

    @classmethod
    def _build(
        cls, n: float, sizes: Any, tp: Any, class_tf: Any, totals: list[Array], names: Any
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
        )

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
        return _frozen(self.sparse_tp.toarray(order="C"))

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
        return _frozen(self.sparse_class_tf.toarray(order="C"))

    @cached_property
    def class_frequency(self) -> Array:
        """The number of classes that hold the term; 1 if only unlabelled documents do."""
        return _frozen(np.maximum(np.diff(self.sparse_tp.indptr), 1))
