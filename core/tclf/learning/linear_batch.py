"""Fitting linear classifiers for many schemes, feature counts and classes in shared passes."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.clock import Stopwatch
from tclf.base.labels import Labels
from tclf.features.matrices import csr
from tclf.features.representation import Representation
from tclf.features.workers import run_all
from tclf.kernels.lanes import LANES
from tclf.learning.descent import LOSSES, Lanes
from tclf.learning.fit import Fit
from tclf.learning.packing import LaneFeatures, PackedMatrix
from tclf.learning.softmax import Softmax

NOT_CONVERGED = "the solver did not converge; lower C, or normalise the weights"
WIDEST_RANGE = 1e12
"""Weights further apart than this do not survive being squared in float32."""


@dataclass(eq=False)
class CostPath:
    """Fits that differ only in C. Each starts from the one before."""

    features: Representation
    loss: str
    balanced: bool
    """Whether each class weighs as much in the loss as any other."""
    costs: Sequence[float]
    fits: list[Fit] = field(default_factory=list)

    @property
    def usual_cost(self) -> float:
        return math.sqrt(self.costs[0] * self.costs[-1])

    def is_joint(self, labels: Labels) -> bool:
        """Whether all its classes make one multinomial problem."""
        return self.loss == "log" and len(labels.names) > 2 and not self.is_separate(labels)

    def is_separate(self, labels: Labels) -> bool:
        return labels.multilabel or self.features.per_class

    def classes_to_solve(self, labels: Labels) -> range:
        """Of two classes on the same features, the second stands for both."""
        mirrored = len(labels.names) == 2 and not self.is_separate(labels)
        return range(1 if mirrored else 0, len(labels.names))

    def lane_share(self, labels: Labels) -> float:
        """The part of a batch that each of its classes would take, if it had batches to itself."""
        problems = len(self.classes_to_solve(labels))
        return math.ceil(problems / LANES) / problems

    def charge(self, seconds: float) -> None:
        """For work that each of its fits would need if it ran alone."""
        for fit in self.fits:
            fit.seconds += seconds


Lane = tuple[CostPath, int]
"""One class of a path against the rest."""
Together = tuple[list[Lane], LaneFeatures]


def solve_paths(
    paths: list[CostPath],
    labels: Labels,
    local: Matrix,
    held_out: Matrix | None,
    *,
    keep: bool = False,
    rough: bool = False,
    threads: int = 1,
) -> None:
    """Fill in each path's fits. The paths share a loss, a norm and a length.

    `local` and `held_out` are local factors. `keep` and `rough` are as for `fit_setups`.
    """
    for path in paths:
        path.fits = [_blank(path.features, labels, held_out, keep) for _ in path.costs]
        if path.is_joint(labels):
            _solve_jointly(path, labels, local, held_out, keep, rough)
    if paths := [path for path in paths if not path.is_joint(labels)]:
        solve = partial(_solve_together, labels=labels, keep=keep, rough=rough)
        run_all(solve, _batches(paths, labels, local, held_out), threads)


def _blank(features: Representation, labels: Labels, held_out: Matrix | None, keep: bool) -> Fit:
    classes, fit = len(labels.names), Fit(features)
    if held_out is not None:
        fit.scores = np.empty((held_out.shape[0], classes), np.float32, "F")
    if keep:
        fit.coef = np.empty((classes, len(features.kept)), np.float32)
        fit.intercept = np.empty(classes)
    return fit


def _row_weights(labels: Labels) -> Array:
    return np.ones(len(labels), np.float32) if labels.weights is None else labels.weights


def _balancing(sizes: Array) -> Array:
    return sizes.sum() / (len(sizes) * np.where(sizes > 0, sizes, 1))


def _solve_jointly(
    path: CostPath, labels: Labels, local: Matrix, held_out: Matrix | None, keep: bool, rough: bool
) -> None:
    watch, y, weights = Stopwatch(), labels.values, _row_weights(labels)
    if path.balanced:
        weights = weights * _balancing(np.bincount(y, weights))[y]
    tested = None if held_out is None else path.features.weigh(held_out)
    weighing = watch.lap()
    solver = Softmax(path.features.weigh(local), tested, y, weights, path.usual_cost)
    path.charge(watch.lap())
    for cost, fit in zip(path.costs, path.fits, strict=True):
        if not solver.solve(cost, rough):
            fit.note = NOT_CONVERGED
        if keep:
            fit.coef[:], fit.intercept[:] = solver.coefficients(), solver.intercepts
        fit.seconds += watch.lap()
        if fit.scores is not None:
            fit.scores[:] = solver.held_out_scores()
            fit.predict_seconds += weighing + watch.lap()


def _batches(
    paths: list[CostPath], labels: Labels, local: Matrix, held_out: Matrix | None
) -> Iterator[Together]:
    watch, first = Stopwatch(), paths[0].features
    # Terms that no lane uses are left out, so that small vocabularies skip the work.
    used = np.full(len(first.weights), first.normalise_first)
    for path in paths:
        used[path.features.kept] = True
    matrix = PackedMatrix(local, held_out, used)
    packing = watch.lap()
    pooled = {path: _lane_weights(path.features, matrix.columns) for path in paths}
    charged = set()
    for path in paths:
        path.charge(packing)
    for alike in _lanes_by_features(paths, labels):
        weights = []
        for path, number in alike[0]:
            watch.lap()
            if path.features.per_class:  # Which may run the scheme's formula.
                weights.append(_lane_weights(path.features.of_class(number), matrix.columns))
                path.charge(watch.lap())
            else:
                weights.append(pooled[path])
        if fitting := [place for place, pair in enumerate(weights) if pair]:
            lanes = [alike[0][place] for place in fitting]
            kept, under_norm = zip(*filter(None, weights), strict=True)
            curvatures = [_curvature(path, labels) for path, _ in lanes]
            features = LaneFeatures(matrix, kept, under_norm, first.power, curvatures)
            seconds = watch.lap()
            for path, _ in lanes:
                if path.features.per_class:
                    path.charge(seconds * path.lane_share(labels))
                elif path not in charged:
                    path.charge(seconds)
                    charged.add(path)
            yield from (([batch[place] for place in fitting], features) for batch in alike)
        for batch, place in product(alike, range(len(weights))):
            if not weights[place]:
                yield [batch[place]], _written_out(*batch[place], labels, local, held_out)


def _lanes_by_features(paths: list[CostPath], labels: Labels) -> Iterable[list[list[Lane]]]:
    """Every problem, in batches of 16, with those batches together that differ only in classes."""

    def place(lane: Lane) -> tuple[bool, int]:
        """Class by class, because the lanes of one class agree on which rows can rest."""
        path, number = lane
        return path.features.per_class, number

    lanes = [(path, number) for path in paths for number in path.classes_to_solve(labels)]
    lanes.sort(key=place)
    alike = defaultdict(list)
    for start in range(0, len(lanes), LANES):
        batch = lanes[start : start + LANES]
        key = tuple((path, number if path.features.per_class else None) for path, number in batch)
        alike[key].append(batch)
    return alike.values()


def _curvature(path: CostPath, labels: Labels) -> float:
    usual_weight = 1.0 if labels.weights is None else float(labels.weights.mean())
    return LOSSES[path.loss].curvature * path.usual_cost * usual_weight


def _written_out(
    path: CostPath, number: int, labels: Labels, local: Matrix, held_out: Matrix | None
) -> LaneFeatures:
    """A problem whose weights are too far apart for a lane gets a matrix of its own."""
    watch, features = Stopwatch(), path.features.of_class(number)

    def weighed(part: Matrix) -> Matrix:
        kept = features.weigh(part)
        columns = features.kept.astype(np.int32)[kept.indices]
        return csr(kept.data, columns, kept.indptr, part.shape[1])

    tested = None if held_out is None else weighed(held_out)
    matrix = PackedMatrix(weighed(local), tested, _is_kept(features))
    ones = [np.ones(len(matrix.columns), np.float32)]
    unweighted = LaneFeatures(matrix, ones, ones, 0, [_curvature(path, labels)])
    path.charge(watch.lap())
    return unweighted


def _members(labels: Labels, number: int) -> Array:
    starts = labels.members.indptr
    return labels.members.indices[starts[number] : starts[number + 1]]


def _side_weights(path: CostPath, number: int, labels: Labels, weights: Array) -> Sequence[float]:
    """What a class's own rows weigh in the loss, and what the rest do."""
    if not path.balanced:
        return 1.0, 1.0
    inside, total = weights[_members(labels, number)].sum(dtype=float), weights.sum(dtype=float)
    if path.is_separate(labels) or len(labels.names) == 2:
        return tuple(_balancing(np.array([inside, total - inside])))
    # As in liblinear, whose one-against-the-rest weighs the one class only.
    return total / (len(labels.names) * inside), 1.0


def _solve_together(together: Together, labels: Labels, keep: bool, rough: bool) -> None:
    (lanes, features), weights = together, _row_weights(labels)
    first, _ = lanes[0]
    members = [_members(labels, number) for _, number in lanes]
    side_weights = np.array([_side_weights(*lane, labels, weights) for lane in lanes])
    solver = Lanes(features, members, side_weights, weights, first.loss)
    shares = [path.lane_share(labels) for path, _ in lanes]
    for step in range(len(first.costs)):
        converged = solver.solve([path.costs[step] for path, _ in lanes], rough)
        watch = Stopwatch()
        scores = None if features.matrix.held_out is None else solver.held_out_scores()
        scoring = watch.lap()
        for place, (path, number) in enumerate(lanes):
            fit = path.fits[step]
            mirrored = len(path.classes_to_solve(labels)) < len(labels.names)
            for column, part in [(0, -0.5), (1, 0.5)] if mirrored else [(number, 1.0)]:
                if fit.scores is not None and scores is not None:
                    np.multiply(scores[place], part, out=fit.scores[:, column])
                if keep:
                    places = features.matrix.places[path.features.kept]
                    fit.coef[column] = part * solver.coefficients(place)[places]
                    fit.intercept[column] = part * solver.intercepts[place]
            fit.seconds += float(solver.seconds[place]) * shares[place]
            fit.predict_seconds += scoring * shares[place]
            if not converged[place]:
                fit.note = NOT_CONVERGED


def _is_kept(features: Representation) -> Array:
    marks = np.zeros(len(features.weights), bool)
    marks[features.kept] = True
    return marks


def _lane_weights(features: Representation, columns: Array) -> tuple[Array, Array] | None:
    """Over `columns`: the weights of the kept terms, and those that the norm is taken under.

    None if they are too far apart for a lane.
    """
    magnitudes = np.abs(features.weights)
    largest = magnitudes.max() or 1.0
    # A norm cancels any common factor.
    unit = largest if features.power else 1.0
    too_small = (magnitudes < unit / WIDEST_RANGE) & (magnitudes > 0)
    if largest / unit > WIDEST_RANGE or too_small.any():
        return None
    weights = kept = (features.weights / unit).astype(np.float32)[columns]
    if len(features.kept) < len(features.weights):
        kept = weights * _is_kept(features)[columns]
    return kept, weights if features.normalise_first else kept
