"""`tclf train`."""

import logging
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from tclf.base.errors import InputError
from tclf.cli import options


def train(
    data: Annotated[
        str, Argument(metavar="[DATA]", help="A file, a folder, a corpus name, or - for stdin.")
    ] = "sample",
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ] = ...,  # type: ignore[assignment]
    auto: Annotated[
        bool, Option("--auto", help="Search for the best setups, and blend them.")
    ] = False,
    time: Annotated[
        float | None, Option(metavar="SECONDS", help="How long --auto may search.")
    ] = None,
    scheme: Annotated[
        str | None, Option(metavar="NAME", help="Such as tf-igm:lam=5.  [default: tfidf]")
    ] = None,
    classifier: Annotated[str | None, Option(metavar="NAME", help="[default: linear-svm]")] = None,
    tokenizer: Annotated[str | None, Option(metavar="NAME", help="[default: word]")] = None,
    ngrams: options.Ngrams = None,
    min_df: options.MinDf = None,
    stop_words: options.StopWords = None,
    stop_list: Annotated[
        str | None, Option(metavar="'A THE'", help="Stop words, in place of a file.")
    ] = None,
    selector: Annotated[
        str | None,
        Option(metavar="NAME", help="[default: chi2, or weight-threshold for --threshold]"),
    ] = None,
    features: Annotated[
        str | None, Option(metavar="N", help="The number of terms to keep.  [default: all]")
    ] = None,
    threshold: Annotated[
        str | None, Option(metavar="SCORE", help="Keep the terms that score at least this.")
    ] = None,
    order: Annotated[
        Literal["weight-select-normalise", "weight-normalise-select"] | None,
        Option(help="When terms are dropped.  [default: before normalising]"),
    ] = None,
    norm: options.Norm = None,
    pooling: options.Pooling = None,
    positive: options.Positive = None,
    class_weight: options.ClassWeight = None,
    tune: options.Tune = False,
    tune_also: options.TuneAlso = None,
    tune_only: Annotated[
        str | None, Option(metavar="WHAT,...", help="As --tune-also, but leave the classifier.")
    ] = None,
    metric: options.Metric = None,
    group_column: options.GroupColumn = None,
    split_duplicates: Annotated[
        bool, Option("--split-duplicates", help="Let copies of a text fall in different folds.")
    ] = False,
    seed: options.Seed = None,
    plugins: options.Plugins = None,
    text: options.Text = None,
    label: options.Label = None,
    label_separator: options.LabelSeparator = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    jobs: options.Jobs = None,
) -> None:
    """Train a model on all of the data, and save it."""
    arguments: dict[str, Any] = options.given(
        **locals() | {"tune": options.tuning(tune, tune_also) or tune_only}
    )

    from tclf.api.estimator import TextClassifier
    from tclf.corpus.reading import read
    from tclf.model.saving import require_replaceable
    from tclf.workflows.config import READ_OPTIONS
    from tclf.workflows.experiment import read_stop_words
    from tclf.workflows.train import summary

    if tune_only and (tune or tune_also):
        raise InputError("Give --tune-only without --tune or --tune-also.")
    estimator = TextClassifier(
        **{name: arguments[name] for name in TextClassifier().get_params() if name in arguments}
    )
    estimator.group_duplicates = not split_duplicates
    estimator.stop_words = [*read_stop_words(stop_words), *(stop_list or "").split()] or None
    estimator.check_params()
    require_replaceable(output)
    reading = {name: arguments.get(name) for name in READ_OPTIONS}
    corpus = read(data, keep=[group_column] if group_column else [], **reading)
    estimator.fit(corpus, groups=corpus.columns[group_column] if group_column else None)
    estimator.save(output)
    print(summary(estimator.model_))
    logging.getLogger("tclf").info(f"Saved {output} ({output.stat().st_size / 1e6:,.1f} MB).")
