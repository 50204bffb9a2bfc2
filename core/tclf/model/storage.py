"""Model files. docs/models.md describes the format, which every later release must still read."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.registry import Registry, with_files
from tclf.features.representation import POWERS, Representation
from tclf.features.tokenizer import Tokenizer
from tclf.features.vocabulary import Vocabulary
from tclf.features.weighting import Weighting
from tclf.learning.decision import Decision
from tclf.learning.fitted import LearnerFit
from tclf.model.archive import read_archive, require, write_archive
from tclf.model.calibration import Calibration
from tclf.model.model import Model, View
from tclf.model.scorers import LearnerScorer, LinearScorer, Scorer
from tclf.model.serialising import Decoder, Encoder

if TYPE_CHECKING:
    from tclf.api.estimator import TextClassifier


def load(path: str | PathLike[str], plugins: Iterable[Path | str] = ()) -> "TextClassifier":
    """A model that `tclf train` or `TextClassifier.save` wrote. No code in the file is run.

    `plugins` are the loose plugin files that it was trained with, if any.
    """
    from tclf.api.estimator import TextClassifier

    plugins = list(plugins)
    return TextClassifier.of(read_model(Path(path), with_files(plugins)), plugins or None)


def write_model(model: Model, path: Path) -> None:
    encode, thresholds = Encoder(model.entries), model.decision.thresholds
    classes = [name.item() if isinstance(name, np.generic) else name for name in model.classes]
    if odd := [name for name in classes if not _is_label(name)]:
        raise InputError(f"Labels must be text or numbers to be saved, not {odd[0]!r:.60}.")
    manifest = {
        "about": model.about,
        "classes": classes,
        "intercept": encode.array(model.intercept),
        "thresholds": None if thresholds is None else encode.array(thresholds),
        "at_least_one": model.decision.at_least_one,
        "calibration": asdict(model.calibration),
        "views": [
            {
                "tokenizer": encode(view.vocabulary.tokenizer),
                "excerpt": view.excerpt,
                "terms": {key: encode.array(a) for key, a in view.vocabulary.to_arrays().items()},
                "presence": encode.array(view.presence),
                "scorers": [_encoded(scorer, encode) for scorer in view.scorers],
            }
            for view in model.views
        ],
    }
    write_archive(path, manifest, encode.arrays)


def read_model(path: Path, registry: Registry) -> Model:
    with read_archive(path) as (manifest, arrays):
        decode, classes = Decoder(arrays, registry), tuple(manifest["classes"])
        size, thresholds = len(classes), manifest["thresholds"]
        named = size > 1 and all(map(_is_label, classes)) and len(set(classes)) == size
        require(named, "its classes are not distinct labels")
        rule = Calibration(**{key: float(v) for key, v in manifest["calibration"].items()})
        sound = min(rule.scale, rule.lead) > 0 and all(map(math.isfinite, vars(rule).values()))
        require(sound, "its calibration is not a number")
        return Model(
            classes,
            [_view(view, size, decode) for view in manifest["views"]],
            _table(arrays[manifest["intercept"]], np.float64, size),
            Decision(
                thresholds and _table(arrays[thresholds], np.float64, size),
                bool(manifest["at_least_one"]),
            ),
            rule,
            dict(manifest["about"]),
            tuple(decode.entries),
        )


def _encoded(scorer: Scorer, encode: Encoder) -> dict[str, Any]:
    if isinstance(scorer, LinearScorer):
        return {
            "type": "linear",
            "scheme": encode(scorer.scheme),
            "mean_length": scorer.mean_length,
            "values": encode.array(scorer.values),
            "norms": encode.array(scorer.norms),
        }
    features = scorer.fit.representation
    return {
        "type": "learner",
        "scheme": encode(features.scheme),
        "mean_length": features.mean_length,
        "weights": encode.array(features.weights),
        "class_weights": encode.array(features.class_weights) if features.per_class else None,
        "kept": encode.array(features.kept),
        "normalise_first": features.normalise_first,
        "separately": scorer.fit.separately,
        "learners": encode(scorer.fit.learners),
    }


def _view(encoded: dict[str, Any], classes: int, decode: Decoder) -> View:
    tokenizer = decode(encoded["tokenizer"])
    require(isinstance(tokenizer, Tokenizer), "a tokenizer is missing")
    arrays = {key: decode.arrays[name] for key, name in encoded["terms"].items()}
    vocabulary = Vocabulary.from_arrays(tokenizer, arrays)
    scorers = [_scorer(one, len(vocabulary), classes, decode) for one in encoded["scorers"]]
    require(scorers and abs(encoded["excerpt"]) < 1 << 31, "a view is incomplete")
    presence = _table(decode.arrays[encoded["presence"]], np.float32, len(vocabulary))
    return View(vocabulary, presence, scorers, int(encoded["excerpt"]))


def _scorer(encoded: dict[str, Any], terms: int, classes: int, decode: Decoder) -> Scorer:
    """Kernels trust their input, so every shape and index is checked here."""
    scheme, mean_length = decode(encoded["scheme"]), float(encoded["mean_length"])
    require(isinstance(scheme, Weighting) and 0 < mean_length < math.inf, "a scheme is missing")
    arrays = decode.arrays
    if encoded["type"] == "linear":
        norms = arrays[encoded["norms"]]
        width = (1 if norms.shape[-1] == 1 else classes) if POWERS[scheme.row_norm()] else 0
        values = _table(arrays[encoded["values"]], np.float32, terms, classes)
        return LinearScorer(scheme, mean_length, values, _table(norms, np.float32, terms, width))
    kept, rows = arrays[encoded["kept"]], encoded["class_weights"]
    steps = np.diff(_table(kept, np.int64, len(kept)), prepend=-1, append=terms)
    require((steps > 0).all() and (kept < terms).all(), "its selected terms are out of order")
    features = Representation(
        scheme,
        _table(arrays[encoded["weights"]], np.float64, terms),
        kept,
        mean_length,
        bool(encoded["normalise_first"]),
        rows and _table(arrays[rows], np.float32, classes, terms),
    )
    learners, separately = decode(encoded["learners"]), bool(encoded["separately"])
    whole = len(learners) == (classes if separately else 1)
    require(whole and all(hasattr(one, "fit") for one in learners), "a classifier is missing")
    return LearnerScorer(LearnerFit(features, learners, separately))


def _table(array: Array, dtype: Any, *shape: int) -> Array:
    require(array.dtype == dtype and array.shape == shape, "an array has the wrong shape or type")
    require(np.isfinite(array.sum(dtype=float)), "an array holds NaN or infinity")
    return array


def _is_label(name: Any) -> bool:
    return isinstance(name, str | int) or (isinstance(name, float) and math.isfinite(name))
