"""The formulas of a term-weighting scheme."""

from collections.abc import Hashable
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.base.choices import Norm, Pooling
from tclf.base.component import Component
from tclf.base.errors import InputError
from tclf.features.matrices import csr
from tclf.features.pooling import is_termwise, pooled
from tclf.features.stats import TermStats
from tclf.runtime.local import Documents, LocalName, local_factors

SCHEME_FORMULAS = ["term_weights", "learn_weights", "local_weights"]


class Scheme(Component):
    """A `tclf.Weighting` as a training set sees it, without the methods that make one."""

    local: LocalName | None = None
    pooling: Pooling = "max"
    positive: Any = None
    norm: Norm = "l2"

    supervised: ClassVar[bool] = True
    """Whether the weights depend on the labels."""
    two_sided: ClassVar[bool] = False
    """Whether a weight's sign only names the class's side, so that magnitudes are pooled."""
    termwise: ClassVar[bool] = False
    """Whether `term_weights` treats each term separately, and so may be given a block of them."""
    tuning: ClassVar[dict[str, tuple[Any, ...]]] = {}
    """The values that `--tune-also scheme` tries for each parameter."""

    def term_weights(self, stats: TermStats) -> Array:
        """Global weights: class-by-term, for tclf to pool, or one for each term."""
        return np.ones_like(stats.df)

    def learn_weights(self, training: Any) -> Array:
        """Global weights, shaped as those of `term_weights`, from a whole `tclf.TrainingSet`."""
        return self.term_weights(training.stats)

    @property
    def learns(self) -> bool:
        return type(self).learn_weights is not Scheme.learn_weights

    def local_weights(self, tf: Array, documents: Documents) -> Array:
        """The factor for each non-zero count. The `local` parameter, if set, replaces it."""
        return tf

    def row_norm(self) -> Norm:
        return self.norm

    def global_weights(self, stats: TermStats, classes: slice = slice(None)) -> Array:
        """`term_weights`, checked and pooled. Under `per-class` pooling, the rows of `classes`."""
        if self.learns:
            raise InputError(f"{type(self).__name__} learns its weights, so call fit instead.")
        stats, termwise = self.sided(stats), is_termwise(self)
        return pooled(self.term_weights, stats, self.pooling, self.two_sided, classes, termwise)

    def sided(self, stats: TermStats) -> TermStats:
        """The statistics, with the positive class marked."""
        return stats.with_positive(self.positive if self.supervised else None)

    def check_methods(self) -> None:
        """Refuse code that tclf would never call, since the scheme would be scored without it."""
        check_spelling(self, Scheme, SCHEME_FORMULAS)

    def local_key(self) -> Hashable:
        """Equal for schemes whose local factors are the same, and so can share a matrix."""
        inherited = type(self).local_weights is Scheme.local_weights
        return self.local or ("tf" if inherited else id(self))

    def local_rule(self) -> Any:
        """The name of the local factor or, if it has a formula of its own, the scheme itself."""
        return key if isinstance(key := self.local_key(), str) else self

    def localise(self, counts: Matrix, mean_length: float, dtype: type = float) -> Matrix:
        """The counts with the local factor applied. A plugin's own formula always gets float64."""
        values = local_factors(self.local_rule(), counts, mean_length, dtype)
        return csr(values, counts.indices, counts.indptr, counts.shape[1])


def check_spelling(component: Any, base: type, formulas: list[str]) -> None:
    """A misspelt method overrides nothing, and would leave plain counts without a word."""
    _check_spelling(component.__class__, base, tuple(formulas))


@lru_cache(maxsize=256)  # A grid asks for each of its fits.
def _check_spelling(own: type, base: type, formulas: tuple[str, ...]) -> None:
    unused = [name for name in formulas if getattr(own, name) is getattr(base, name)]
    # Beside a formula that does run, another method is more likely a helper than a slip.
    likeness = 0.6 if len(unused) == len(formulas) else 0.9
    for name in sorted(set(dir(own)) - set(dir(base))):
        is_public_method = callable(getattr(own, name)) and not name.startswith("_")
        if is_public_method and (near := get_close_matches(name, unused, 1, likeness)):
            raise InputError(f"tclf never calls {own.__name__}.{name}; did you mean {near[0]}?")
