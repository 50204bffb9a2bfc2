"""From what scikit-learn's callers pass as `X`, `y` and `sample_weight` to texts and corpora."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tclf.base.errors import InputError, some
from tclf.base.labels import are_marks
from tclf.corpus.corpus import Corpus
from tclf.corpus.texts import Texts


def frame_columns(X: Any) -> list[Any]:
    """The names of a data frame's columns; none for anything else."""
    is_frame = hasattr(X, "columns") and len(getattr(X, "shape", ())) == 2
    return list(getattr(X, "column_names", X.columns)) if is_frame else []


def texts_in(X: Any, trained_on: Sequence[str]) -> Any:
    """Of a data frame, the columns that the model was trained on, joined as a file's are."""
    names = frame_columns(X)
    if not names or (len(names) == 1 and len(trained_on) < 2):
        return X
    by_name = {str(name).strip().casefold(): name for name in names}
    wanted = [by_name.get(name.casefold()) for name in trained_on]
    if not wanted or None in wanted:
        needed = f"the model's text columns, {some(trained_on)}" if wanted else "one column"
        raise InputError(f"Give {needed}; this table has {some(names)}.")
    return X[wanted[0]] if len(wanted) == 1 else _joined(X, wanted)


def corpus_of(X: Any, y: Any, trained_on: Sequence[str] | None = None) -> Corpus:
    """For fitting, without `trained_on`, every column of a data frame is text."""
    if isinstance(X, Corpus):
        return X
    if y is None:
        raise InputError("Give labels as y, or a corpus from tclf.read.")
    if trained_on is not None:
        return Corpus.of(texts_in(X, trained_on), y)
    names = frame_columns(X)
    numeric = [name for name in names if np.asarray(X[name][:1]).dtype.kind in "biufM"]
    if numeric and len(names) > 1:
        raise InputError(f"Give only columns of text, and leave out {some(numeric)}.")
    corpus = Corpus.of(_joined(X, names) if len(names) > 1 else X, y)
    return replace(corpus, layout={"text": list(map(str, names))}) if names else corpus


def weighted(corpus: Corpus, sample_weight: Any) -> Corpus:
    """Texts of weight 0 are left out altogether, so that not even their terms are learned."""
    weights = np.asarray(corpus.for_labelled(sample_weight, "sample weight"), float)
    if weights.ndim != 1 or not np.isfinite(weights).all() or (weights < 0).any():
        raise InputError("Each sample weight must be a number, 0 or more.")
    if not weights.any():
        raise InputError("Every sample weight is zero.")
    corpus = replace(corpus, labels=replace(corpus.labels, weights=weights))
    if weights.all():
        return corpus
    corpus = corpus.take(np.flatnonzero(weights))
    return replace(corpus, labels=corpus.labels.without_empty_classes())


def label_form(y: Any) -> dict[str, Any]:
    """Answers come in the form of `y`, even where each text happened to have just one label."""
    shape: tuple[int, ...] = getattr(y, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        return {"label_columns": list(getattr(y, "columns", range(shape[1])))}
    if (isinstance(y, list | tuple) or len(shape) == 1) and are_marks(y):
        return {"label_columns": list(range(len(next(iter(y)))))}
    first = next(iter(y), None) if isinstance(y, list | tuple) or len(shape) == 1 else None
    return {"label_lists": True} if isinstance(first, list | tuple | set | np.ndarray) else {}


def _joined(frame: Any, names: Sequence[Any]) -> Texts:
    from tclf.corpus.collecting import joined
    from tclf.corpus.texts import column_values

    columns = [column_values(frame[name], "texts") for name in names]
    lists = [one.to_pylist() if hasattr(one, "to_pylist") else list(one) for one in columns]
    return Texts([joined(lists)])
