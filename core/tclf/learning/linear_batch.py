"""Fitting linear classifiers for many schemes, feature counts and classes in shared passes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from time import perf_counter

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.labels import Labels
from tclf.features.matrices import submatrix
from tclf.features.representation import Representation
from tclf.features.weighting import Weighting
from tclf.features.workers import run_all
from tclf.learning.descent import LANES, Lanes, Problem, SharedMatrix
from tclf.learning.linear import LinearClassifier
from tclf.learning.softmax import softmax_path

TOLERANCE = {"squared-hinge": 2e-4, "hinge": 5e-4, "log": 5e-6}
"""The duality gap at which to stop, as a share of the penalty."""
ROUGH_TOLERANCE = {"squared-hinge": 0.02, "hinge": 0.05, "log": 0.01}
"""The same where fits only rank candidates, or are blended."""
WIDEST_RANGE = 1e12
"""Weights further apart than this do not survive being squared in float32."""


@dataclass(eq=False)
class Columns:
    """One fit's results, filled in class by class."""

    scores: Array | None
    coef: Array | None
    intercept: Array
    converged: bool = True
    seconds: float = 0.0

    def put(self, column: int, scores: Array | None, w: Array | None, intercept: float) -> None:
        """A lone two-class problem, column -1, is spread over both classes."""
        for place, share in [(0, -0.5), (1, 0.5)] if column < 0 else [(column, 1.0)]:
            self.intercept[place] = share * intercept
            if self.scores is not None and scores is not None:
                self.scores[:, place] = share * scores
            if self.coef is not None and w is not None:
                self.coef[place] = share * w


@dataclass(eq=False)
class Path:
    """Fits that differ only in C. Each starts from the one before."""

    classifier: LinearClassifier
    costs: Sequence[float]
    features: Representation
    results: list[Columns] = field(default_factory=list)

    def allocate(self, classes: int, held_out: int | None, keep: bool) -> "Path":
        for _ in self.costs:
            scores = None if held_out is None else np.empty((held_out, classes), np.float32, "F")
            coef = np.empty((classes, len(self.features.kept)), np.float32) if keep else None
            self.results.append(Columns(scores, coef, np.empty(classes)))
        return self


Lane = tuple[Path, int, Problem]
"""A problem, with the path and the column that it is for."""
Group = tuple[list[Lane], list[SharedMatrix], Array, int]
"""Lanes that are solved together: their matrices, the terms of those, and their norm's power."""


def fit_matrix(
    classifier: LinearClassifier, X: Matrix, labels: Labels
) -> tuple[Array, Array, bool]:
    """Class-by-feature weights, intercepts and convergence, for features taken as they are."""
    terms, classes = X.shape[1], len(labels.names)
    unweighted = Representation(Weighting(norm="none"), np.ones(terms), np.arange(terms), 0)
    path = Path(classifier, [classifier.C], unweighted).allocate(classes, None, keep=True)
    solve_paths([path], labels, X, None, rough=False)
    [result] = path.results
    assert result.coef is not None
    return result.coef, result.intercept, result.converged


def solve_paths(
    paths: list[Path],
    labels: Labels,
    local: Matrix,
    held_out: Matrix | None,
    rough: bool,
    threads: int = 1,
) -> None:
    """Fill in each path's results. The paths share a loss, a norm and a length."""
    loss = paths[0].classifier.loss_name()
    tolerance = (ROUGH_TOLERANCE if rough else TOLERANCE)[loss]
    joint = loss == "log" and len(labels.names) > 2 and not labels.multilabel
    for path in paths:
        if joint and not path.features.per_class:
            _solve_softmax(path, labels, local, held_out, tolerance)
    if paths := [path for path in paths if path.features.per_class or not joint]:
        groups = _lane_groups(paths, labels, [local] if held_out is None else [local, held_out])
        run_all(partial(_run, tolerance=tolerance), groups, threads)


def _solve_softmax(
    path: Path, labels: Labels, local: Matrix, held_out: Matrix | None, tolerance: float
) -> None:
    start, y = perf_counter(), labels.values
    row_weights = path.classifier.class_weights(labels.sizes)[y]
    tested = None if held_out is None else path.features.weigh(held_out)
    steps = softmax_path(path.features.weigh(local), y, row_weights, path.costs, tolerance)
    for result, (coef, intercept, converged) in zip(path.results, steps, strict=True):
        result.intercept, result.converged = intercept, converged
        result.scores = None if tested is None else tested @ coef.T + intercept
        result.coef = None if result.coef is None else coef
        result.seconds, start = perf_counter() - start, perf_counter()


def _lane_groups(paths: list[Path], labels: Labels, parts: list[Matrix]) -> Iterator[Group]:
    """`parts` are the local factors of the training rows and, if any, of the held-out rows."""
    first = paths[0].features
    used = np.full(len(first.weights), first.normalise_first)
    for path in paths:
        used[path.features.kept] = True
    # Terms that no lane uses are left out, so that small vocabularies skip the work.
    columns = np.flatnonzero(used)
    shared = [
        SharedMatrix(part if used.all() else submatrix(part, columns=columns)) for part in parts
    ]
    pooled = {path: _lane_weights(path.features, columns) for path in paths}
    waiting: list[Lane] = []
    # Class by class, because the lanes of one class agree on which rows can rest.
    for number, path in product(range(len(labels.names)), paths):
        separately = labels.multilabel or path.features.per_class
        lone = len(labels.names) == 2 and not separately
        if lone and number == 0:
            continue
        features, column = path.features.of_class(number), -1 if lone else number
        sides = path.classifier.sides(labels, number, separately)
        if weights := _lane_weights(features, columns) if path.features.per_class else pooled[path]:
            waiting.append((path, column, Problem(*weights, sides)))
        else:
            ones = np.ones(len(features.kept), np.float32)
            written_out = [SharedMatrix(features.weigh(part)) for part in parts]
            yield [(path, column, Problem(ones, ones, sides))], written_out, features.kept, 0
        if len(waiting) == LANES:
            yield waiting, shared, columns, first.power
            waiting = []
    if waiting:
        yield waiting, shared, columns, first.power


def _run(group: Group, tolerance: float) -> None:
    batch, shared, columns, power = group
    start, first = perf_counter(), batch[0][0]
    lanes = Lanes(
        shared[0], [problem for _, _, problem in batch], first.classifier.loss_name(), power
    )
    for step in range(len(first.costs)):
        solution = lanes.solve([path.costs[step] for path, _, _ in batch], tolerance)
        scores = lanes.scores(solution, shared[1]) if len(shared) > 1 else None
        seconds, start = (perf_counter() - start) / len(batch), perf_counter()
        for lane, (path, column, _) in enumerate(batch):
            result, w = path.results[step], None
            if result.coef is not None:
                w = lanes.coefficients(solution, lane)[columns.searchsorted(path.features.kept)]
            lane_scores = None if scores is None else scores[:, lane]
            result.put(column, lane_scores, w, solution.intercepts[lane])
            result.seconds += seconds
            if not solution.converged[lane]:
                result.converged = False


def _lane_weights(features: Representation, columns: Array) -> tuple[Array, Array] | None:
    """Over `columns`: the weights of the kept terms, and those that the norm is taken under.

    None if they are too far apart for a lane.
    """
    magnitudes = np.abs(features.weights)
    # A norm cancels any common factor.
    unit = (magnitudes.max() or 1.0) if features.power else 1.0
    magnitudes = magnitudes[magnitudes > 0] / unit
    if magnitudes.max(initial=1) > WIDEST_RANGE or magnitudes.min(initial=1) < 1 / WIDEST_RANGE:
        return None
    weights = (features.weights / unit).astype(np.float32)
    kept = np.zeros_like(weights)
    kept[features.kept] = weights[features.kept]
    kept = kept[columns]
    return kept, weights if features.normalise_first else kept
