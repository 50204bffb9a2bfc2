"""Opening model files, of every version. docs/model-file.md describes them."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tclf.base.component import check_value
from tclf.base.errors import InputError
from tclf.base.memory import require_memory
from tclf.features.tokenizer import Tokenizer
from tclf.model.about import About, DataForm, Estimate, Promise, SeenTexts, Shrinking
from tclf.model.model import Model
from tclf.model.serialising import Unpacker
from tclf.model.version1 import upgrade_manifest, version1_terms
from tclf.runtime.archive import Archive, ModelError, open_archive, require
from tclf.runtime.loading import Loader, Stored, is_label, mean_length_in
from tclf.runtime.terms import KnownTerms, TermFinder

T = TypeVar("T")
_INNER_RECORDS = {
    "estimate": Estimate,
    "promise": Promise,
    "shrinking": Shrinking,
    "seen": SeenTexts,
}


def read_model(path: Path, plugin_files: Iterable[Path | str] | None = None) -> Model:
    """No code in the file is run. `plugin_files` are the loose ones that it was trained with."""
    try:
        with open_archive(path) as archive:
            return _PluginLoader(archive, Unpacker(archive, plugin_files)).model()
    except ModelError as error:
        raise InputError(str(error)) from None


class _PluginLoader(Loader):
    """Adds what only tclf can open: any plugin's components, other classifiers, and version 1."""

    def __init__(self, archive: Archive, unpack: Unpacker) -> None:
        super().__init__(archive, unpack)
        self._unpack = unpack

    def model(self) -> Model:
        try:
            require_memory(self.archive.unpacked_size, "The model", "Train it with --max-size.")
        except InputError as error:
            raise ModelError(str(error)) from None
        if self.manifest["version"] == 1:
            upgrade_manifest(self.archive, self._unpack)
        parts = self.parts()
        form, about = self._form(), self._about()
        self._unpack.warn_of_edits()
        probe, entries = tuple(map(str, self.manifest["probe"])), tuple(self._unpack.entries)
        return Model(**parts, form=form, about=about, probe=probe, entries=entries)

    def finder(self, stored: Stored) -> TermFinder:
        tokenizer = self._unpack(stored["tokenizer"])
        require(isinstance(tokenizer, Tokenizer), "a tokenizer is missing")
        return tokenizer.finder()

    def terms(self, stored: Any) -> KnownTerms:
        if self.manifest["version"] == 1:
            return version1_terms(self.archive, stored)
        return super().terms(stored)

    def scorer(self, stored: Stored, terms: int) -> Any:
        if stored["type"] != "linear":
            return self._learner_scorer(stored, terms)
        scorer = super().scorer(stored, terms)
        is_rule = isinstance(scorer.local, str) or hasattr(scorer.local, "local_weights")
        require(is_rule, "a scheme is missing")
        return scorer

    def plugin_cause(self, component: Stored) -> str:
        edit = self._unpack.edit_to(component)
        return edit and f"{edit}. Restore it"

    def _learner_scorer(self, stored: Stored, terms: int) -> Any:
        from tclf.features.representation import Representation
        from tclf.features.weighting import Weighting
        from tclf.learning.fit import Fit
        from tclf.model.learner_scorer import LearnerScorer

        scheme, numbers, classes = (
            self._unpack(stored["scheme"]),
            self.archive.numbers,
            self.classes,
        )
        require(isinstance(scheme, Weighting), "a scheme is missing")
        self.check_scheme(scheme, stored["scheme"], stored)
        kept, rows = self.archive.array(stored["kept"]), stored["class_weights"]
        rising = kept.dtype == np.int64 and (np.diff(kept, prepend=-1, append=terms) > 0).all()
        require(rising and (kept < terms).all(), "its selected terms are out of order")
        features = Representation(
            scheme,
            numbers(stored["weights"], np.float64, terms),
            kept,
            mean_length_in(stored),
            bool(stored["normalise_first"]),
            rows and numbers(rows, np.float32, len(classes), terms),
        )
        learners, separately = self._unpack(stored["learners"]), bool(stored["separately"])
        whole = len(learners) == (len(classes) if separately else 1)
        require(whole and all(hasattr(one, "fit") for one in learners), "a classifier is missing")
        scorer = LearnerScorer(Fit(features, learners=learners, separately=separately))
        require(scorer.classes_scored() == len(classes), "a classifier has other classes")
        return scorer

    def _form(self) -> DataForm:
        form = _record(DataForm, self.manifest["form"])
        names = [name for v in form.columns.values() for name in ([v] if is_label(v) else v)]
        known = form.columns.keys() <= {"text", "label", "label_separator"}
        require(known and all(isinstance(name, str) for name in names), "its columns are not names")
        has_all = form.label_columns is None or set(form.label_columns) >= set(self.classes)
        require(has_all, "a class has no column")
        return form

    def _about(self) -> About:
        stored = dict(self.manifest["about"])
        stored["members"] = tuple(map(str, stored["members"]))
        stored["settings"] = dict(stored["settings"])
        if estimate := stored.get("estimate"):
            intervals = estimate["intervals"].items()
            estimate["metrics"] = {name: float(v) for name, v in estimate["metrics"].items()}
            estimate["intervals"] = {name: (float(a), float(b)) for name, (a, b) in intervals}
        if seen := stored.get("seen"):
            seen["bits"] = self.archive.array(seen["bits"]).astype(np.uint8).ravel()
            require(len(seen["bits"]) and 0 < seen["one_in"] < 1 << 32, "a record is empty")
        for name, kind in _INNER_RECORDS.items():
            stored[name] = None if stored.get(name) is None else _record(kind, stored[name])
        return _record(About, stored)


def _record(kind: type[T], stored: Stored) -> T:
    """Keys that a later release has added are passed over."""
    declared = {field.name: field.type for field in fields(kind)}  # type: ignore[arg-type]
    values = {name: value for name, value in stored.items() if name in declared}
    for name, value in values.items():
        check_value(name, value, declared[name])
    return kind(**values)
