"""Training and prediction as a scikit-learn classifier."""

import json
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from tclf.base.arrays import Array
from tclf.base.component import Component, Count, Positive
from tclf.base.errors import InputError
from tclf.base.registry import with_files
from tclf.corpus.corpus import Corpus
from tclf.model.model import Model

if TYPE_CHECKING:
    from tclf.runtime.explaining import Explanation

_AUTO_SETTINGS = ("auto", "time", "metric", "seed", "stop_words", "group_duplicates")
_OF_THIS_MACHINE = ("plugins", "jobs")


class TextClassifier(Component):
    """Texts in, labels out: `tclf train` as a scikit-learn classifier.

    The parameters are that command's options. Components are names with inline parameters, such
    as "tf-igm:lam=5", or objects. With `auto`, a search chooses them and blends the best.
    """

    scheme: Any = "tfidf"
    classifier: Any = "linear-svm"
    tokenizer: Any = "word"
    ngrams: Any = None
    min_df: Count = 1
    stop_words: Any = None
    selector: Any = None
    features: Any = None
    threshold: Any = None
    order: str = "weight-select-normalise"
    norm: str | None = None
    pooling: str | None = None
    positive: Any = None
    class_weight: Literal["balanced"] | None = None
    tune: Any = False
    metric: str | None = None
    """None means macro-F1 for `tune`, and for `auto` the best probabilities."""
    group_duplicates: bool = True
    seed: int = 0
    auto: bool = False
    time: Positive | None = None
    """Seconds that `auto` may take."""
    plugins: Any = None
    jobs: int | None = None

    @classmethod
    def of(cls, model: Model, plugins: Any = None) -> Self:
        """A fitted classifier around a model, with the parameters that trained it."""
        settings = model.about.settings
        known = {name: settings[name] for name in cls._declared if name in settings}
        return cls(**known | {"plugins": plugins})._adopt(model)

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """From texts and labels, or from a `Corpus`.

        `y` has a label for each text, a list of labels for each, or a column of 0 and 1 for each
        class. Texts in one of the `groups` stay together in the folds that tune and calibrate.
        """
        from tclf.workflows.experiment import Experiment

        self.check_params()
        corpus = _corpus(X, y, groups)
        given = {name: value for name, value in self.get_params(False).items() if value is not None}
        for name in "scheme", "classifier", "tokenizer", "selector", "threshold":
            given[f"{name}s"] = given.pop(name, None)
        for name in "auto", "time", *_OF_THIS_MACHINE:
            given.pop(name, None)
        experiment = Experiment(**given, group_column=None if groups is None else "groups")
        if self.auto:
            from tclf.workflows.auto import train_auto

            model = train_auto(corpus, experiment, self.metric, self.time, self.jobs)
        else:
            from tclf.workflows.train import train

            model = train(corpus, experiment, with_files(self.plugins), self.jobs)
        settings = self._changed() | {"stop_words": experiment.stop_words or None}
        about = replace(model.about, settings=_storable(settings))
        return self._adopt(replace(model, about=about, form=replace(model.form, **_label_form(y))))

    def check_params(self) -> None:
        super().check_params()
        if self.time is not None and not self.auto:
            raise InputError("--time is the budget of --auto; add that, or leave it out.")
        if self.auto and (fixed := [n for n in self._changed() if n not in _AUTO_SETTINGS]):
            option = "--" + fixed[0].replace("_", "-")
            raise InputError(f"--auto chooses the setup itself. Leave out {option}, or --auto.")

    def predict(self, X: Any) -> Any:
        """A label for each text. Multi-label answers are lists, or a table if `y` was one."""
        labels = self._model().predict(X, self.jobs)
        if self.model_.form.label_columns:
            return self._arranged(labels.indicator.toarray().astype(int), 0)
        if labels.multilabel or self.model_.form.label_lists:
            return replace(labels, values=labels.indicator).decode()
        return self.classes_[self._columns[labels.values]]

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities, with a column for each of `classes_`."""
        return self._arranged(self._model().judge(X, self.jobs).probabilities, 0)

    def decision_function(self, X: Any) -> Array:
        """Scores for `classes_`; of two, the second's lead. For multi-label, over 0 is yes."""
        scores = self._model().scores(X, self.jobs)
        if (thresholds := self.model_.decision.thresholds) is not None:
            return self._arranged(scores - thresholds, np.finfo(float).min)
        scores = self._arranged(scores, np.finfo(float).min)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def score(self, X: Any, y: Any = None) -> float:
        """Accuracy. For multi-label data, the share of texts whose whole set is right."""
        from tclf.workflows.assessment import Assessment

        return Assessment.of(self._model(), _corpus(X, y, None), self.jobs).metrics["accuracy"]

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

    def _adopt(self, model: Model) -> Self:
        names = model.form.label_columns or _in_order(model.classes)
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

    def _changed(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in self.get_params(deep=False).items()
            if name not in _OF_THIS_MACHINE and repr(value) != repr(getattr(type(self), name))
        }

    def _model(self) -> Model:
        if not hasattr(self, "model_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("This TextClassifier is not fitted yet; call fit first.")
        return self.model_

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags(multi_label=True)
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = True
        return tags


def _corpus(X: Any, y: Any, groups: Any) -> Corpus:
    if not isinstance(X, Corpus) and y is None:
        raise InputError("Give labels as y, or a corpus from tclf.read.")
    corpus = X if isinstance(X, Corpus) else Corpus.of(X, y)
    return corpus if groups is None else corpus.with_groups(groups)


def _label_form(y: Any) -> dict[str, Any]:
    """Answers come in the form of `y`, even where each text happened to have just one label."""
    shape: tuple[int, ...] = getattr(y, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        return {"label_columns": list(getattr(y, "columns", range(shape[1])))}
    first = next(iter(y), None) if isinstance(y, list | tuple) or len(shape) == 1 else None
    return {"label_lists": True} if isinstance(first, list | tuple | set | np.ndarray) else {}


def _in_order(names: tuple[Any, ...]) -> list[Any]:
    try:
        return sorted(names)
    except TypeError:
        return sorted(names, key=str)


def _storable(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings as JSON holds them. An object is only named."""

    def plain(value: Any) -> Any:
        is_numpy = isinstance(value, np.generic | np.ndarray)
        return value.tolist() if is_numpy else getattr(value, "__name__", type(value).__name__)

    stated = {name: value for name, value in settings.items() if value is not None}
    return dict(json.loads(json.dumps(stated, default=plain)))
