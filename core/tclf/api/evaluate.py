"""`tclf.evaluate`."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from tclf.api.estimator import TextClassifier
from tclf.api.inputs import corpus_of
from tclf.api.loading import load
from tclf.base.choices import Metric
from tclf.base.component import check_value
from tclf.base.errors import InputError
from tclf.corpus.corpus import Corpus
from tclf.model.model import Model
from tclf.report.evaluation import difference_verdict, render_assessments
from tclf.workflows.assessment import Assessment


class Evaluation(Assessment):
    """The result of `tclf.evaluate` for one model. Print it for the tables."""

    @property
    def verdict(self) -> str | None:
        """Whether it is better than the first model, for any but that one."""
        return difference_verdict(self.name, self.comparison) if self.comparison else None

    def render(self, format: str = "table") -> str:
        """As table, json, csv, markdown, latex or html."""
        return render_assessments([self], format)

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.render("html")


def evaluate(
    models: Any,
    texts: Any,
    labels: Any = None,
    *,
    groups: Iterable[Any] | None = None,
    metric: Metric = "macro-f1",
    plugins: Iterable[Path | str] = (),
    jobs: int | None = None,
) -> Any:
    """Score a fitted `TextClassifier`, or a model file, on labelled texts or a `Corpus`.

    It gives an `Evaluation`. A list of models gives a list, in which each later model has its
    `comparison` with the first, decided by `metric`. Texts in one of the `groups` count as one
    piece of evidence.
    """
    check_value("metric", metric, Metric)
    are_several = isinstance(models, list | tuple)
    plugins = list(plugins)
    readings: list[tuple[str, Model, Corpus]] = []
    for number, given in enumerate(models if are_several else [models], 1):
        if isinstance(given, str | PathLike):
            name, classifier = str(given), load(given, plugins)
        elif isinstance(given, TextClassifier):
            name, classifier = f"model {number}" if are_several else "the model", given
        else:
            raise InputError(f"Give a TextClassifier or a model file, not {type(given).__name__}.")
        model = classifier._model()
        corpus = corpus_of(texts, labels, model.form.columns.get("text", []))
        if groups is not None and not readings:
            corpus = corpus.with_column("groups", groups)
        readings.append((name, model, corpus))
    if not readings:
        raise InputError("Give at least one model.")
    found = Evaluation.of_models(readings, metric, None if groups is None else "groups", jobs)
    return found if are_several else found[0]
