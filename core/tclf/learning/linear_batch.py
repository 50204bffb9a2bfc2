"""Fitting linear classifiers for many schemes, feature counts and classes in shared passes."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from time import perf_counter
from typing import NamedTuple

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.labels import Labels
from tclf.features.matrices import csr
from tclf.features.representation import Representation
from tclf.features.weighting import Weighting
from tclf.features.workers import run_all
from tclf.kernels.lanes import LANES
from tclf.learning.descent import CURVATURE, Lanes, Sides
from tclf.learning.linear import LinearClassifier
from tclf.learning.packing import LaneFeatures, PackedMatrix
from tclf.learning.softmax import softmax_path

TOLERANCE = {"squared-hinge": 2e-4, "hinge": 5e-4, "log": 5e-6}
"""The duality gap at which to stop, as a share of the penalty."""
ROUGH_TOLERANCE = {"squared-hinge": 0.01, "hinge": 0.02, "log": 0.003}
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

    @property
    def cost(self) -> float:
        """The middle of the costs."""
        return math.sqrt(self.costs[0] * self.costs[-1])

    def is_separate(self, labels: Labels) -> bool:
        return labels.multilabel or self.features.per_class

    def is_one_problem(self, labels: Labels) -> bool:
        return len(labels.names) == 2 and not self.is_separate(labels)

    def allocate(self, classes: int, held_out: int | None, keep: bool) -> "Path":
        for _ in self.costs:
            scores = None if held_out is None else np.empty((held_out, classes), np.float32, "F")
            coef = np.empty((classes, len(self.features.kept)), np.float32) if keep else None
            self.results.append(Columns(scores, coef, np.empty(classes)))
        return self


class Lane(NamedTuple):
    """One class of a path against the rest."""

    path: Path
    number: int


class Batch(NamedTuple):
    """Lanes that are solved together."""

    lanes: list[Lane]
    features: LaneFeatures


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
        batches = _batches(paths, labels, local, held_out)
        run_all(partial(_run, labels=labels, tolerance=tolerance), batches, threads)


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


def _batches(
    paths: list[Path], labels: Labels, local: Matrix, held_out: Matrix | None
) -> Iterator[Batch]:
    first, loss = paths[0].features, paths[0].classifier.loss_name()
    # Terms that no lane uses are left out, so that small vocabularies skip the work.
    used = np.full(len(first.weights), first.normalise_first)
    for path in paths:
        used[path.features.kept] = True
    matrix = PackedMatrix(local, held_out, used)
    pooled = {path: _lane_weights(path.features, matrix.columns) for path in paths}
    for alike in _lanes_by_features(paths, labels):
        weights = [
            _lane_weights(path.features.of_class(number), matrix.columns)
            if path.features.per_class
            else pooled[path]
            for path, number in alike[0]
        ]
        if fitting := [place for place, pair in enumerate(weights) if pair]:
            kept, under_norm = zip(*filter(None, weights), strict=True)
            curvatures = [CURVATURE[loss] * alike[0][place].path.cost for place in fitting]
            features = LaneFeatures(matrix, kept, under_norm, first.power, curvatures)
            for lanes in alike:
                yield Batch([lanes[place] for place in fitting], features)
        for lanes, place in product(alike, range(len(weights))):
            if not weights[place]:
                yield _written_out(lanes[place], labels, local, held_out)


def _lanes_by_features(paths: list[Path], labels: Labels) -> Iterable[list[list[Lane]]]:
    """Every problem, in batches of 16, with those batches together that differ only in classes."""
    # Class by class, because the lanes of one class agree on which rows can rest.
    lanes = [Lane(path, number) for number in range(len(labels.names)) for path in paths]
    lanes = [lane for lane in lanes if lane.number or not lane.path.is_one_problem(labels)]
    alike = defaultdict(list)
    for start in range(0, len(lanes), LANES):
        batch = lanes[start : start + LANES]
        key = tuple((path, number) if path.features.per_class else path for path, number in batch)
        alike[key].append(batch)
    return alike.values()


def _written_out(lane: Lane, labels: Labels, local: Matrix, held_out: Matrix | None) -> Batch:
    """A problem whose weights are too far apart for a lane gets a matrix of its own."""
    features = lane.path.features.of_class(lane.number)

    def weighed(part: Matrix) -> Matrix:
        kept = features.weigh(part)
        return csr(kept.data, features.kept[kept.indices], kept.indptr, part.shape[1])

    tested = None if held_out is None else weighed(held_out)
    matrix = PackedMatrix(weighed(local), tested, _marks(features))
    ones = [np.ones(len(matrix.columns), np.float32)]
    curvature = CURVATURE[lane.path.classifier.loss_name()] * lane.path.cost
    return Batch([lane], LaneFeatures(matrix, ones, ones, 0, [curvature]))


def _run(batch: Batch, labels: Labels, tolerance: float) -> None:
    start, matrix = perf_counter(), batch.features.matrix
    paths, members = [lane.path for lane in batch.lanes], labels.members
    sides = [
        Sides(
            members.indices[members.indptr[number] : members.indptr[number + 1]],
            *path.classifier.side_weights(labels, number, path.is_separate(labels)),
        )
        for path, number in batch.lanes
    ]
    row_weights = np.ones(len(labels), np.float32)
    lanes = Lanes(batch.features, sides, row_weights, paths[0].classifier.loss_name())
    for step in range(len(paths[0].costs)):
        converged = lanes.solve([path.costs[step] for path in paths], tolerance)
        scores = None if matrix.held_out is None else lanes.held_out_scores()
        seconds, start = (perf_counter() - start) / len(paths), perf_counter()
        for lane, (path, number) in enumerate(batch.lanes):
            result, w = path.results[step], None
            if result.coef is not None:
                w = lanes.coefficients(lane)[matrix.places[path.features.kept]]
            column = -1 if path.is_one_problem(labels) else number
            result.put(column, None if scores is None else scores[lane], w, lanes.intercepts[lane])
            result.seconds += seconds
            if not converged[lane]:
                result.converged = False


def _marks(features: Representation) -> Array:
    """Whether each term is kept."""
    marks = np.zeros(len(features.weights), bool)
    marks[features.kept] = True
    return marks


def _lane_weights(features: Representation, columns: Array) -> tuple[Array, Array] | None:
    """Over `columns`: the weights of the kept terms, and those that the norm is taken under.

    None if they are too far apart for a lane.
    """
    magnitudes = np.abs(features.weights)
    largest = magnitudes.max() or 1.0
    smallest = magnitudes.min(where=magnitudes > 0, initial=largest)
    # A norm cancels any common factor.
    unit = largest if features.power else 1.0
    if largest / unit > WIDEST_RANGE or smallest / unit < 1 / WIDEST_RANGE:
        return None
    weights = kept = (features.weights / unit).astype(np.float32)[columns]
    if len(features.kept) < len(features.weights):
        kept = weights * _marks(features)[columns]
    return kept, weights if features.normalise_first else kept
