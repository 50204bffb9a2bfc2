"""Compare term-weighting schemes, and train fast, explainable text classifiers.

Names resolve on first use, so that importing tclf costs nothing until it is put to work.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

_EXPORTS = {
    "base.component": ["Component", "Count", "NonNegative", "Positive", "Share"],
    "corpus.corpus": ["Corpus"],
    "corpus.reading": ["read"],
    "corpus.source": ["DataSource"],
    "corpus.table": ["DataTable"],
    "base.errors": ["InputError", "Unsuitable"],
    "api.audit": ["audit"],
    "report.audit": ["Audit"],
    "api.compare": ["compare"],
    "api.comparison": ["Comparison", "load_results"],
    "features.counting": ["count_terms"],
    "features.encoder": ["Encoder"],
    "runtime.local": ["Documents"],
    "features.selection": ["SchemeSelector", "Selector", "Weighted"],
    "features.stats": ["TermStats"],
    "features.tokenizer": ["Tokenizer"],
    "features.training": ["TrainingSet"],
    "features.vectorizer": ["Vectorizer"],
    "features.weighting": ["Weighting"],
    "base.hookspecs": ["hookimpl"],
    "learning.classifier": ["Classifier"],
    "learning.learners": ["class_scores", "fit_learner"],
    "learning.linear": ["LinearClassifier"],
    "api.estimator": ["TextClassifier"],
    "api.evaluate": ["evaluate"],
    "report.evaluation": ["Evaluation"],
    "api.loading": ["load"],
    "features.specs": ["create"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)

if TYPE_CHECKING:
    from tclf.api.audit import audit as audit
    from tclf.api.compare import compare as compare
    from tclf.api.comparison import Comparison as Comparison
    from tclf.api.comparison import load_results as load_results
    from tclf.api.estimator import TextClassifier as TextClassifier
    from tclf.api.evaluate import evaluate as evaluate
    from tclf.api.loading import load as load
    from tclf.base.component import Component as Component
    from tclf.base.component import Count as Count
    from tclf.base.component import NonNegative as NonNegative
    from tclf.base.component import Positive as Positive
    from tclf.base.component import Share as Share
    from tclf.base.errors import InputError as InputError
    from tclf.base.errors import Unsuitable as Unsuitable
    from tclf.base.hookspecs import hookimpl as hookimpl
    from tclf.corpus.corpus import Corpus as Corpus
    from tclf.corpus.reading import read as read
    from tclf.corpus.source import DataSource as DataSource
    from tclf.corpus.table import DataTable as DataTable
    from tclf.features.counting import count_terms as count_terms
    from tclf.features.encoder import Encoder as Encoder
    from tclf.features.selection import SchemeSelector as SchemeSelector
    from tclf.features.selection import Selector as Selector
    from tclf.features.selection import Weighted as Weighted
    from tclf.features.specs import create as create
    from tclf.features.stats import TermStats as TermStats
    from tclf.features.tokenizer import Tokenizer as Tokenizer
    from tclf.features.training import TrainingSet as TrainingSet
    from tclf.features.vectorizer import Vectorizer as Vectorizer
    from tclf.features.weighting import Weighting as Weighting
    from tclf.learning.classifier import Classifier as Classifier
    from tclf.learning.learners import class_scores as class_scores
    from tclf.learning.learners import fit_learner as fit_learner
    from tclf.learning.linear import LinearClassifier as LinearClassifier
    from tclf.report.audit import Audit as Audit
    from tclf.report.evaluation import Evaluation as Evaluation
    from tclf.runtime.local import Documents as Documents


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'tclf' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"tclf.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
