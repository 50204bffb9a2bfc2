"""The base class of every term-weighting scheme."""

from typing import Any, ClassVar, Self

from tclf.base.arrays import Array, Matrix
from tclf.base.component import keep_sparse
from tclf.base.errors import InputError
from tclf.features.scheme import Scheme


class Weighting(Scheme):
    """A term's weight in a document is local factor x global weight; rows are then normalised.

    Override `term_weights` or `learn_weights` for the one, and `local_weights` for the other. On
    its own, a scheme is a scikit-learn transformer from a count matrix to a weighted one.
    """

    _kind: ClassVar[str] = "weightings"

    def check_methods(self) -> None:
        own = type(self)
        for name in ("fit", "transform", "fit_transform"):
            if getattr(own, name) is not getattr(Weighting, name):
                raise InputError(
                    f"{own.__name__} overrides {name}, which tclf never calls. Return its weights "
                    "from learn_weights(training), or term_weights(stats), instead."
                )
        super().check_methods()

    set_output = keep_sparse

    def fit(self, X: Any, y: Any = None) -> Self:
        from tclf.features.transformer import fit_scheme

        fit_scheme(self, X, y)
        return self

    def transform(self, X: Any) -> Matrix:
        from tclf.features.transformer import apply_scheme, known_counts

        return apply_scheme(self, known_counts(self, X))

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        from tclf.features.transformer import apply_scheme, fit_scheme

        return apply_scheme(self, fit_scheme(self, X, y))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        from tclf.features.transformer import scheme_feature_names

        return scheme_feature_names(self, input_features)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.target_tags.required = self.supervised
        return tags
