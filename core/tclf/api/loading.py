"""`tclf.load`."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from tclf.api.estimator import TextClassifier
from tclf.model.storage import read_model


def load(path: str | PathLike[str], plugins: Iterable[Path | str] = ()) -> TextClassifier:
    """A model that `tclf train` or `TextClassifier.save` wrote. No code in the file is run.

    `plugins` are the loose plugin files that it was trained with, if any.
    """
    plugins = list(plugins)
    return TextClassifier.of(read_model(Path(path), plugins), plugins or None)
