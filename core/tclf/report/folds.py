"""The file of `--export-folds`, for methods that run elsewhere."""

from collections.abc import Mapping
from pathlib import Path

from tclf.base.files import protect_inputs
from tclf.report.writers import write_table
from tclf.workflows.design import Design
from tclf.workflows.outside import FOLD_COLUMNS, fold_batches


def write_folds(designs: Mapping[str, Design], path: Path) -> None:
    for design in designs.values():
        for corpus in design.corpus, design.tested:
            source = corpus.origin.get("source", [])
            protect_inputs(path, source if isinstance(source, list) else [source])
    write_table(path, FOLD_COLUMNS, fold_batches(designs))
