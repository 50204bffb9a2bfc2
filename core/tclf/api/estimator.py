"""Training and prediction as a scikit-learn classifier."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tclf.api.inputs import corpus_of, label_form, texts_in, weighted
from tclf.base.arrays import Array
from tclf.base.component import Component
from tclf.base.registry import with_files
from tclf.model.model import Model
from tclf.workflows.experiment import TRAIN_SETTINGS, Experiment

if TYPE_CHECKING:
    from tclf.runtime.explaining import Explanation

_DEFAULTS = {name: setting.default for name, setting in TRAIN_SETTINGS.items()}
_METADATA = {"fit": ("sample_weight", "groups", "times"), "score": ("sample_weight",)}
"""What pipelines and searches may route to each method."""


class TextClassifier(Component, parameters=_DEFAULTS):
    """Texts in, labels out: `tclf train` as a scikit-learn classifier.

    The parameters are that command's options. Components are names with inline parameters, such
    as "tf-igm:lam=5", or objects. With `auto`, a search chooses them and blends the best.
    """

    plugins: Any = None
    jobs: int | None = None
    scheduler: Any = None
    checkpoint: Any = None

    _requests: Mapping[tuple[str, str], bool | str | None] = MappingProxyType({})

    @classmethod
    def of(cls, model: Model, plugins: Any = None) -> Self:
        """A fitted classifier around a model, with the parameters that trained it."""
        known = {name: value for name, value in model.about.settings.items() if name in _DEFAULTS}
        return cls(**known, plugins=plugins)._adopt(model)

    def fit(
        self,
        X: Any,
        y: Any = None,
        groups: Any = None,
        *,
        sample_weight: Any = None,
        times: Any = None,
    ) -> Self:
        """From texts or a data frame of text columns, and labels; or from a `Corpus`.

        `y` has a label for each text, a list of labels for each, or a column of 0 and 1 for each
        class. In the splits that tune, calibrate and estimate, texts in one of the `groups` stay
        together, and with `times` only later texts are tested.
        """
        from tclf.workflows.train import train

        self.check_params()
        corpus, experiment = corpus_of(X, y), self._experiment()
        if groups is not None:
            corpus = corpus.with_column("groups", groups)
            experiment = replace(experiment, group_column="groups")
        if times is not None:
            corpus = corpus.with_column("times", times)
            experiment = replace(experiment, time_column="times")
        if sample_weight is not None:
            corpus = weighted(corpus, sample_weight)
        registry = with_files(self.plugins)
        checkpoint = None if self.checkpoint is None else Path(self.checkpoint)
        model = train(
            corpus,
            experiment,
            registry,
            jobs=self.jobs,
            scheduler=self.scheduler,
            checkpoint=checkpoint,
        )
        return self._adopt(replace(model, **label_form(y)))

    def check_params(self) -> None:
        from tclf.workflows.train_settings import check_settings

        super().check_params()
        check_settings(self._experiment())

    def predict(self, X: Any) -> Any:
        """A label for each text. Multi-label answers are lists, or a table if `y` was one.

        With `precision`, unsure labels are withheld: a single one becomes None.
        """
        model, texts = self._model(), self._texts(X)
        abstains = model.decision.min_probability > 0
        labels = (model.sure_labels if abstains else model.predict)(texts, self.jobs)
        if self.model_.label_columns:
            return self._arranged(labels.indicator.toarray().astype(int), 0)
        if model.multilabel or model.label_lists:
            return replace(labels, values=labels.indicator).decode()
        if abstains:
            return np.array([next(iter(own), None) for own in labels.decode()], object)
        return self.classes_[self._columns[labels.values]]

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities, with a column for each of `classes_`."""
        return self._arranged(self._model().judge(self._texts(X), self.jobs).probabilities, 0)

    def decision_function(self, X: Any) -> Array:
        """Scores for `classes_`; of two, the second's lead. For multi-label, over 0 is yes."""
        scores = self._model().scores(self._texts(X), self.jobs)
        if (thresholds := self.model_.decision.thresholds) is not None:
            return self._arranged(scores - thresholds, np.finfo(float).min)
        scores = self._arranged(scores, np.finfo(float).min)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict_log_proba(self, X: Any) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Accuracy. For multi-label data, the share of texts whose whole set is right."""
        from tclf.validation.metrics import exact_matches
        from tclf.workflows.evaluating import given_labels

        corpus = corpus_of(X, y, self._text_columns())
        if sample_weight is not None:
            corpus = weighted(corpus, sample_weight)
        found = given_labels(self._model(), corpus, self.jobs)
        right = exact_matches(found.truth, found.predicted)
        return float(np.average(right, weights=corpus.labels.weights))

    def explain(self, text: str, label: Any = None) -> "Explanation":
        """What each term of a text adds to the score of `label`, by default the predicted one."""
        from tclf.model.explaining import explain

        return explain(self._model(), text, label)

    def top_terms(self, count: int = 10) -> dict[Any, list[tuple[str, float]]]:
        """For each class of a linear model, the terms that speak most for it, with weights."""
        from tclf.model.explaining import top_terms

        return top_terms(self._model(), count)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file for `tclf.load` and the commands. It replaces only another model."""
        from tclf.model.saving import write_model

        write_model(self._model(), Path(path))

    def export(self, folder: str | PathLike[str], name: str) -> None:
        """Write a package for pip that runs without tclf, as `tclf export` does."""
        from tclf.model.exporting import export

        export(self._model(), Path(folder), name)

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        routing = MetadataRequest(owner=type(self).__name__)
        for method, names in _METADATA.items():
            for name in names:
                wanted = self._requests.get((method, name))
                getattr(routing, method).add_request(param=name, alias=wanted)
        return routing

    def set_fit_request(self, **requests: bool | str | None) -> Self:
        return self._request("fit", requests)

    def set_score_request(self, **requests: bool | str | None) -> Self:
        return self._request("score", requests)

    def _request(self, method: str, requests: dict[str, bool | str | None]) -> Self:
        if unknown := requests.keys() - set(_METADATA[method]):
            raise TypeError(f"{method} takes no metadata named {min(unknown)!r}")
        new = {(method, name): wanted for name, wanted in requests.items()}
        self._requests = {**self._requests, **new}
        return self

    def _adopt(self, model: Model) -> Self:
        names = model.label_columns or _in_order(model.classes)
        places = {name: place for place, name in enumerate(names)}
        self.model_: Model = model
        self._columns: Array = np.array([places[name] for name in model.classes])
        self.classes_: Array = np.array(names, object if len(set(map(type, names))) > 1 else None)
        return self

    def _arranged(self, table: Array, absent: float) -> Array:
        """From the model's order of classes, which is that of the data, to `classes_`."""
        arranged = np.full((len(table), len(self.classes_)), absent, table.dtype)
        arranged[:, self._columns] = table
        return arranged

    def _experiment(self) -> Experiment:
        changed = {
            name: value
            for name, default in _DEFAULTS.items()
            if repr(value := getattr(self, name)) != repr(default)
        }
        return Experiment.for_training(changed)

    def _text_columns(self) -> list[str]:
        return list(self._model().columns.get("text", []))

    def _texts(self, X: Any) -> Any:
        return texts_in(X, self._text_columns())

    def _model(self) -> Model:
        if not hasattr(self, "model_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("This TextClassifier is not fitted yet; call fit first.")
        return self.model_

    def __sklearn_clone__(self) -> Self:
        twin = super().__sklearn_clone__()
        if self._requests:
            twin._requests = self._requests
        return twin

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags(multi_label=True)
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = True
        return tags


def _in_order(names: tuple[Any, ...]) -> list[Any]:
    try:
        return sorted(names)
    except TypeError:
        return sorted(names, key=str)
