"""Writing model files. docs/model-file.md describes them."""

import json
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.files import atomic_write, require_folder_of
from tclf.model.model import Model
from tclf.model.serialising import packed
from tclf.runtime.archive import FORMAT, MANIFEST, VERSION, Stored, is_model
from tclf.runtime.checking import factors_check, library_releases, terms_check
from tclf.runtime.linear import LinearScorer, WeightTable
from tclf.runtime.loading import is_label
from tclf.runtime.meaning import Meaning
from tclf.runtime.model import View

_PALETTE = 256
Pack = Callable[[Any], Any]


def write_model(model: Model, path: Path) -> None:
    require_replaceable(path)
    with atomic_write(path) as file:
        write_archive(model, file)


def require_replaceable(path: Path) -> None:
    """Only a model, or an empty file such as `mktemp` leaves, is ever written over."""
    require_folder_of(path)
    if path.exists() and not (path.is_file() and (is_model(path) or not path.stat().st_size)):
        raise InputError(f"{path} exists and is not a tclf model. Choose another name for it.")


def write_archive(model: Model, file: IO[bytes]) -> None:
    arrays: dict[str, Array] = {}

    def name_of(array: Array) -> str:
        if not isinstance(array, np.ndarray):
            raise TypeError(f"A manifest cannot hold a {type(array).__name__}.")
        name = f"{len(arrays)}.npy"
        arrays[name] = array
        return name

    manifest = json.dumps(_manifest(model), indent=1, allow_nan=False, default=name_of)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_member(MANIFEST, zipfile.ZIP_STORED), manifest)
        for name, array in arrays.items():
            # Fractions hardly compress, and are slow to try.
            method = zipfile.ZIP_STORED if array.dtype.kind == "f" else zipfile.ZIP_DEFLATED
            large = array.nbytes > 1 << 30
            with archive.open(_member(name, method), "w", force_zip64=large) as member:
                little = array.astype(array.dtype.newbyteorder("<"), "C", copy=False)
                np.lib.format.write_array(member, little, (1, 0), allow_pickle=False)


def _manifest(model: Model) -> Stored:
    """With each array in the place of its name."""
    pack = partial(packed, model.entries)
    classes = [name.item() if isinstance(name, np.generic) else name for name in model.classes]
    if odd := [name for name in classes if not is_label(name)]:
        raise InputError(f"Labels must be text or numbers to be saved, not {odd[0]!r:.60}.")
    return {
        "format": FORMAT,
        "version": VERSION,
        "about": asdict(model.about) | {"seen": model.seen and asdict(model.seen)},
        "form": {
            "columns": model.columns,
            "label_columns": model.label_columns,
            "label_lists": model.label_lists,
        },
        "classes": classes,
        "intercept": model.intercept,
        "thresholds": model.decision.thresholds,
        "at_least_one": model.decision.at_least_one,
        "min_probability": model.decision.min_probability,
        "calibration": asdict(model.calibration),
        "views": [_view(view, model.probe, pack) for view in model.views],
        "meaning": model.meaning and _meaning(model.meaning, pack),
        "libraries": library_releases(),
        "probe": model.probe,
    }


def _view(view: View, probe: tuple[str, ...], pack: Pack) -> Stored:
    return {
        "tokenizer": pack(view.finder.tokenizer),
        "ngrams": view.finder.ngrams,
        "stop_words": sorted(view.finder.stop_words),
        "check": terms_check(view.finder, probe),
        "excerpt": view.excerpt,
        "terms": np.frombuffer(view.terms.packed, np.uint8),
        "presence": _for_each_term(view.presence),
        "scorers": [
            _linear(scorer, pack) if isinstance(scorer, LinearScorer) else _learner(scorer, pack)
            for scorer in view.scorers
        ],
    }


def _linear(scorer: LinearScorer, pack: Pack) -> Stored:
    return {
        "type": "linear",
        "local": pack(scorer.local),
        "mean_length": scorer.mean_length,
        **_scheme_check(scorer),
        "power": scorer.power,
        "values": _table(scorer.values),
        "norms": _table(scorer.norms),
    }


def _learner(scorer: Any, pack: Pack) -> Stored:
    features = scorer.fit.representation
    return {
        "type": "learner",
        "scheme": pack(features.scheme),
        "mean_length": features.mean_length,
        **_scheme_check(scorer),
        "weights": features.weights,
        "class_weights": features.class_weights,
        "kept": features.kept,
        "normalise_first": features.normalise_first,
        "separately": scorer.fit.separately,
        "learners": pack(scorer.fit.learners),
    }


def _meaning(meaning: Meaning, pack: Pack) -> Stored:
    examples = json.dumps(meaning.examples, default=np.generic.item).encode()
    return {
        "name": meaning.name,
        "encoder": pack(meaning.encoder),
        "probe": meaning.probe,
        "cut": meaning.cut,
        "words_share": meaning.words_share,
        "bias": meaning.bias,
        "heads": list(map(asdict, meaning.heads)),
        "examples": meaning.examples and np.frombuffer(examples, np.uint8),
    }


def _scheme_check(scorer: Any) -> Stored:
    return {} if isinstance(scorer.local, str) else {"check": factors_check(scorer)}


def _table(table: WeightTable) -> Stored:
    stored: Stored = {"codes": table.codes}
    for name, values in ("steps", table.steps), ("offsets", table.offsets):
        if values is not None:
            stored[name] = _for_each_term(values)
    return stored


def _for_each_term(values: Array) -> Array | Stored:
    palette = np.unique(values)
    if len(palette) > _PALETTE:
        return values
    picks = palette.searchsorted(values).astype(np.uint8)
    return {"palette": palette, "picks": picks}


def _member(name: str, method: int) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)  # Dated 1980, so that the bytes do not depend on the clock.
    member.create_system, member.external_attr, member.compress_type = 3, 0o644 << 16, method
    # Half the time of the usual level, for 3% more bytes. It has a public name from Python 3.13.
    member._compresslevel = 5  # type: ignore[attr-defined]
    return member
