"""Opening model files: the runtime's part, any plugin's components, and the records."""

import logging
from collections.abc import Iterable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tclf.base.component import check_value
from tclf.base.errors import InputError
from tclf.base.memory import require_memory
from tclf.features.tokenizer import Tokenizer
from tclf.model.about import About, Estimate, Promise, Shrinking
from tclf.model.model import Model
from tclf.model.providers import needed_entries, plugin_edits
from tclf.model.seen import SeenTexts
from tclf.model.serialising import unpacked
from tclf.model.version1 import upgrade_manifest, version1_terms
from tclf.runtime.archive import Archive, Stored, open_archive
from tclf.runtime.loading import (
    Rebuild,
    is_label,
    load_linear,
    load_mean_length,
    load_model,
    load_terms,
    load_view,
)
from tclf.runtime.model import View

T = TypeVar("T")


def read_model(path: Path, plugin_files: Iterable[Path | str] | None = None) -> Model:
    """No code in the file is run. `plugin_files` are the loose ones that it was trained with."""
    with open_archive(path) as archive:
        require_memory(archive.unpacked_size, "The model", "Train it with --max-size.")
        manifest = archive.manifest
        needed = needed_entries(manifest, plugin_files)
        unpack, edits = partial(unpacked, archive, needed), plugin_edits(manifest, needed)
        if manifest["version"] == 1:
            upgrade_manifest(archive, unpack)
        portable = load_model(archive, unpack, partial(_view, archive, unpack), edits)
        model = Model(
            **vars(portable),
            columns=_columns(archive),
            label_columns=_label_columns(archive),
            label_lists=bool(manifest["form"].get("label_lists")),
            about=_about(archive),
            seen=_seen(archive),
            probe=tuple(map(str, manifest["probe"])),
            entries=tuple(needed.values()),
        )
    for edit in edits.values():
        logging.getLogger("tclf").warning(
            f"{edit}. It passes the model's own checks, but those cannot try every text."
        )
    return model


def _view(archive: Archive, unpack: Rebuild, stored: Stored) -> View:
    tokenizer = unpack(stored["tokenizer"])
    archive.require(isinstance(tokenizer, Tokenizer), "a tokenizer is missing")
    if archive.manifest["version"] == 1:
        terms = load_terms(archive, version1_terms(archive, stored["terms"]))
    else:
        terms = load_terms(archive, archive.array(stored["terms"]).tobytes())
    scorers = []
    for scorer in stored["scorers"]:
        load = load_linear if scorer["type"] == "linear" else _learner_scorer
        scorers.append(load(archive, scorer, len(terms), unpack))
    return load_view(archive, stored, tokenizer.finder(), terms, scorers)


def _learner_scorer(archive: Archive, stored: Stored, terms: int, unpack: Rebuild) -> Any:
    from tclf.features.representation import Representation
    from tclf.features.weighting import Weighting
    from tclf.learning.fit import Fit
    from tclf.model.learner_scorer import LearnerScorer

    scheme, classes = unpack(stored["scheme"]), len(archive.classes)
    archive.require(isinstance(scheme, Weighting), "a scheme is missing")
    kept, rows = archive.array(stored["kept"]), stored["class_weights"]
    rising = kept.dtype == np.int64 and (np.diff(kept, prepend=-1, append=terms) > 0).all()
    archive.require(rising and (kept < terms).all(), "its selected terms are out of order")
    features = Representation(
        scheme,
        archive.numbers(stored["weights"], np.float64, terms),
        kept,
        load_mean_length(archive, stored),
        bool(stored["normalise_first"]),
        None if rows is None else archive.numbers(rows, np.float32, classes, terms),
    )
    learners, separately = unpack(stored["learners"]), bool(stored["separately"])
    whole = len(learners) == (classes if separately else 1)
    sound = whole and all(hasattr(one, "fit") for one in learners)
    archive.require(sound, "a classifier is missing")
    scorer = LearnerScorer(Fit(features, learners=learners, separately=separately))
    archive.require(scorer.classes_scored() == classes, "a classifier has other classes")
    return scorer


def _columns(archive: Archive) -> dict[str, Any]:
    columns = archive.manifest["form"].get("columns", {})
    names = [name for v in columns.values() for name in ([v] if is_label(v) else v)]
    known = columns.keys() <= {"text", "label", "label_separator"}
    sound = known and all(isinstance(name, str) for name in names)
    archive.require(sound, "its columns are not names")
    return columns


def _label_columns(archive: Archive) -> list[Any] | None:
    names = archive.manifest["form"].get("label_columns")
    archive.require(names is None or set(names) >= set(archive.classes), "a class has no column")
    return names


def _about(archive: Archive) -> About:
    stored = dict(archive.manifest["about"])
    stored["members"] = tuple(map(str, stored["members"]))
    stored["settings"] = dict(stored["settings"])
    if estimate := stored.get("estimate"):
        intervals = estimate["intervals"].items()
        estimate["metrics"] = {name: float(v) for name, v in estimate["metrics"].items()}
        estimate["intervals"] = {name: (float(a), float(b)) for name, (a, b) in intervals}
    for name, kind in ("estimate", Estimate), ("promise", Promise), ("shrinking", Shrinking):
        if stored.get(name) is not None:
            stored[name] = _record(archive, kind, stored[name])
    return _record(archive, About, stored)


def _seen(archive: Archive) -> SeenTexts | None:
    if (stored := archive.manifest["about"].get("seen")) is None:
        return None
    bits = archive.array(stored["bits"]).astype(np.uint8).ravel()
    archive.require(len(bits) and 0 < stored["one_in"] < 1 << 32, "a record is empty")
    return _record(archive, SeenTexts, stored | {"bits": bits})


def _record(archive: Archive, kind: type[T], stored: Stored) -> T:
    """Keys that a later release has added are passed over."""
    declared = {field.name: field.type for field in fields(kind)}  # type: ignore[arg-type]
    values = {name: value for name, value in stored.items() if name in declared}
    for name, value in values.items():
        try:
            check_value(name, value, declared[name])
        except InputError:
            raise archive.damaged(f"its record {name!r} is of the wrong type") from None
    return kind(**values)
