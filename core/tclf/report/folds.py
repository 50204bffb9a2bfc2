"""The file of `--export-folds`, for methods that run elsewhere."""

from collections.abc import Sequence
from pathlib import Path

from tclf.base.files import protect_inputs
from tclf.report.writers import write_table
from tclf.workflows.datasets import Dataset, by_name, check_label_maps
from tclf.workflows.experiment import Experiment
from tclf.workflows.outside import FOLD_COLUMNS, fold_batches


def write_folds(datasets: Sequence[Dataset], experiment: Experiment, path: Path) -> None:
    check_label_maps(datasets, experiment)
    for dataset in datasets:
        protect_inputs(path, [*dataset.corpus.sources, *dataset.tested.sources])
    write_table(path, FOLD_COLUMNS, fold_batches(by_name(datasets, experiment)))
