"""Comparisons whose scores are known, because their predictions are made to order."""

from tclf import Comparison
from tclf.base.labels import Labels
from tclf.corpus.corpus import Corpus
from tclf.validation.held_out import HeldOut
from tclf.workflows.datasets import Dataset
from tclf.workflows.experiment import Experiment
from tclf.workflows.judging import assess
from tclf.workflows.results import CorpusResult, Row

HOSTILE = ["<script>alert(1)</script>", "=1+1", "%_&#$x^{$ \\~", "[bold]a|b*", "\x1b[31mred"]
PLAIN_AXES = {"scheme": "tf", "tokenizer": "word", "classifier": "linear-svm"}
PLAIN_AXES |= dict.fromkeys(["selector", "features", "threshold"])


def make_row(trials, values, scheme="tf", corpus="data", margins=None, terms=100.0, **axes):
    """A scored row from predictions that line up with the trials."""
    held = HeldOut(predicted=Labels(trials.truth.names, values), margins=margins, terms=terms)
    return Row.of(corpus, PLAIN_AXES | {"scheme": scheme} | axes, held, trials)


def result(errors, name="data", classes=("no", "yes"), texts=1000, **splitting):
    """`errors` pairs a row's settings, or its scheme, with how many first texts it gets wrong."""
    labels = [classes[number % len(classes)] for number in range(texts)]
    corpus = Corpus.of([f"{label} {number}" for number, label in enumerate(labels)], labels, name)
    dataset = Dataset(corpus, None, Experiment(group_duplicates=False, **splitting))
    trials = dataset.splitter.trials
    rows = []
    for settings, count in errors.items() if isinstance(errors, dict) else errors:
        settings = {"scheme": settings} if isinstance(settings, str) else settings
        values = (trials.truth.values + (trials.rows < count)) % len(classes)
        rows.append(make_row(trials, values, corpus=name, margins=trials.rows / 10, **settings))
    return CorpusResult.of(name, dataset, rows)


def unfinished(scheme, status, reason):
    return Row("data", PLAIN_AXES | {"scheme": scheme}, status, reason)


def comparison(*results, **settings):
    made = Comparison(Experiment(**{"metric": "accuracy", **settings}), list(results))
    assess(made)
    return made


def sweep(schemes, sizes=(500, 2000, None), **more):
    """Later schemes and smaller sizes make more errors."""
    errors = [
        (
            {"scheme": scheme, "features": size, "selector": size and "chi2"},
            100 + 5 * at - 20 * step,
        )
        for at, scheme in enumerate(schemes)
        for step, size in enumerate(sizes)
    ]
    return result(errors, **more)
