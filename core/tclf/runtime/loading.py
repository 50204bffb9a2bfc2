"""From a model file to a model. docs/model-file.md describes the format.

Kernels trust their input, so every shape and index is checked here.
"""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .archive import LARGEST_NUMBER, Archive, Stored
from .checking import require_same_code
from .counts import END, KnownTerms
from .judging import OUT_OF_REACH, Calibration, Decision
from .linear import POWERS, LinearScorer, WeightTable
from .local import LOCAL_FACTORS
from .meaning import Head, Meaning
from .model import PortableModel, View
from .terms import TermFinder

Rebuild = Callable[[Stored], Any]
"""Makes a tokenizer, a scheme or an encoder from its stored name and parameters."""


def load_model(
    archive: Archive,
    rebuild: Rebuild,
    view_from: Callable[[Stored], View],
    edits: Mapping[str, str],
) -> PortableModel:
    """`edits` says how each plugin that has changed since training has done so."""
    manifest, classes = archive.manifest, archive.classes
    named = isinstance(classes, list) and all(map(is_label, classes))
    distinct = named and len(set(classes)) == len(classes) > 1
    archive.require(distinct, "its classes are not distinct labels")
    archive.require(manifest["views"], "it has no terms")
    with archive.reading_ahead():
        views = list(map(view_from, manifest["views"]))
    require_same_code(manifest, views, edits)
    meaning = manifest.get("meaning")
    return PortableModel(
        tuple(classes),
        views,
        _for_each_class(archive, manifest["intercept"]),
        _decision(archive),
        _calibration(archive),
        _meaning(archive, meaning, rebuild) if meaning else None,
    )


def load_view(
    archive: Archive, stored: Stored, finder: TermFinder, terms: KnownTerms, scorers: list[Any]
) -> View:
    archive.require(scorers and abs(stored["excerpt"]) < 1 << 31, "a view is incomplete")
    presence = archive.numbers(stored["presence"], np.float32, len(terms))
    archive.require(presence.min(initial=0) >= 0, "a share of texts is negative")
    return View(finder, terms, presence, scorers, int(stored["excerpt"]))


def load_terms(archive: Archive, packed: bytes) -> KnownTerms:
    archive.require(not packed or packed[-1] == END, "its terms are cut short")
    packed.replace(bytes([END]), b" ").decode()  # It raises unless they are UTF-8.
    return KnownTerms(packed)


def load_linear(archive: Archive, stored: Stored, terms: int, rebuild: Rebuild) -> LinearScorer:
    local, power = stored["local"], stored["power"]
    if isinstance(local, dict):
        local = rebuild(local)
        archive.require(hasattr(local, "local_weights"), "a scheme is missing")
    else:
        archive.require(local in LOCAL_FACTORS, "a local factor is unknown")
    classes, width = len(archive.classes), archive.shape(stored["norms"]["codes"])[-1]
    widths = (1, classes) if power else (0,)
    archive.require(power in POWERS.values() and width in widths, "an array has the wrong shape")
    values = _table(archive, stored["values"], terms, classes)
    norms = _table(archive, stored["norms"], terms, width)
    return LinearScorer(local, load_mean_length(archive, stored), int(power), values, norms)


def load_mean_length(archive: Archive, scorer: Stored) -> float:
    mean_length = float(scorer["mean_length"])
    in_range = 1 / LARGEST_NUMBER < mean_length < LARGEST_NUMBER
    archive.require(in_range, "a mean length is not a number")
    return mean_length


def is_label(name: Any) -> bool:
    return isinstance(name, str | int) or (isinstance(name, float) and math.isfinite(name))


def _table(archive: Archive, stored: Stored, terms: int, width: int) -> WeightTable:
    if "steps" not in stored:
        return WeightTable(archive.numbers(stored["codes"], np.float32, terms, width))
    codes = archive.numbers(stored["codes"], np.int8, terms, width)
    steps = archive.numbers(stored["steps"], np.float32, terms)
    if "offsets" not in stored:
        return WeightTable(codes, steps)
    return WeightTable(codes, steps, archive.numbers(stored["offsets"], np.float32, terms))


def _meaning(archive: Archive, stored: Stored, rebuild: Rebuild) -> Meaning:
    encoder = rebuild(stored["encoder"])
    probe = archive.numbers(stored["probe"], np.float32, *archive.shape(stored["probe"]))
    heads = [_head(archive, one, *probe.shape) for one in stored["heads"]]
    archive.require(heads and hasattr(encoder, "facets"), "its encoder is missing")
    share, cut = float(stored["words_share"]), float(stored["cut"])
    archive.require(0 <= share < LARGEST_NUMBER and cut >= 0, "its encoder's share is not a number")
    examples = None
    if stored["examples"]:
        pairs = json.loads(archive.array(stored["examples"]).tobytes())
        examples = [(str(text), label) for text, label in pairs]
        archive.require(len(examples) == len(heads[0].anchors), "some of its examples are missing")
    bias = _for_each_class(archive, stored["bias"])
    return Meaning(str(stored["name"]), encoder, heads, share, bias, cut, probe, examples)


def _head(archive: Archive, stored: Stored, facets: int, width: int) -> Head:
    facet, scale = int(stored["facet"]), float(stored["scale"])
    anchors = archive.array(stored["anchors"])
    fits = anchors.dtype.kind == "i" and anchors.shape[1:] == (width,) and 0 <= facet < facets
    archive.require(fits and 0 < scale < math.inf, "an array has the wrong shape")
    centre = archive.numbers(stored["centre"], np.float32, width)
    weights = archive.numbers(stored["weights"], np.float16, len(anchors), len(archive.classes))
    return Head(facet, centre, scale, anchors, weights)


def _for_each_class(archive: Archive, name: str) -> np.ndarray:
    return archive.numbers(name, np.float64, len(archive.classes))


def _decision(archive: Archive) -> Decision:
    name, least = archive.manifest["thresholds"], float(archive.manifest["min_probability"])
    archive.require(0 <= least <= OUT_OF_REACH, "its threshold is not a probability")
    thresholds = None if name is None else _for_each_class(archive, name)
    return Decision(thresholds, bool(archive.manifest["at_least_one"]), least)


def _calibration(archive: Archive) -> Calibration:
    stored = archive.manifest["calibration"]
    scale, shift, lead = numbers = [float(stored[key]) for key in ("scale", "shift", "lead")]
    sound = min(scale, lead) > 0 and all(abs(number) < LARGEST_NUMBER for number in numbers)
    archive.require(sound, "its calibration is not a number")
    return Calibration(scale, shift, lead, bool(stored["doubts_unknown"]))
