"""From a model file to a model. docs/model-file.md describes the format.

Kernels trust their input, so every shape and index is checked here.
"""

import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .archive import LARGEST_NUMBER, Archive, ModelError, require
from .checking import factors_check, library_cause, terms_check
from .judging import OUT_OF_REACH, Calibration, Decision
from .linear import POWERS, LinearScorer, WeightTable
from .local import LOCAL_FACTORS
from .meaning import Head, Meaning
from .model import View
from .terms import END, KnownTerms, TermFinder

Stored = dict[str, Any]


class Loader:
    """`component` rebuilds a tokenizer or a scheme from its name and parameters."""

    def __init__(self, archive: Archive, component: Callable[[Stored], Any]) -> None:
        self.archive, self.manifest, self.component = archive, archive.manifest, component
        self.classes = tuple(self.manifest["classes"])
        named = isinstance(self.manifest["classes"], list) and all(map(is_label, self.classes))
        distinct = named and len(set(self.classes)) == len(self.classes) > 1
        require(distinct, "its classes are not distinct labels")

    def parts(self) -> dict[str, Any]:
        """The fields of a `PortableModel`."""
        require(self.manifest["views"], "it has no terms")
        with self.archive.reading_ahead():
            views = list(map(self.view, self.manifest["views"]))
        return {
            "classes": self.classes,
            "views": views,
            "intercept": self._for_each_class(self.manifest["intercept"]),
            "decision": self._decision(),
            "calibration": self._calibration(),
            "meaning": self._meaning(stored) if (stored := self.manifest.get("meaning")) else None,
        }

    def view(self, stored: Stored) -> View:
        finder, terms = self.finder(stored), self.terms(stored["terms"])
        if "check" in stored and terms_check(finder, self.manifest["probe"]) != stored["check"]:
            raise self._changed("tokenizer", stored["tokenizer"], "terms", finder.refines)
        scorers = [self.scorer(one, len(terms)) for one in stored["scorers"]]
        require(scorers and abs(stored["excerpt"]) < 1 << 31, "a view is incomplete")
        presence = self.archive.numbers(stored["presence"], np.float32, len(terms))
        require(presence.min(initial=0) >= 0, "a share of texts is negative")
        return View(finder, terms, presence, scorers, int(stored["excerpt"]))

    def finder(self, stored: Stored) -> TermFinder:
        tokenizer, (low, high) = self.component(stored["tokenizer"]), stored["ngrams"]
        return TermFinder(tokenizer, (low, high), frozenset(stored["stop_words"]))

    def terms(self, stored: Any) -> KnownTerms:
        return checked_terms(self.archive.array(stored).tobytes())

    def scorer(self, stored: Stored, terms: int) -> Any:
        local, power, mean_length = stored["local"], stored["power"], mean_length_in(stored)
        if isinstance(local, dict):
            local = self.component(local)
            self.check_scheme(local, stored["local"], stored)
        else:
            require(local in LOCAL_FACTORS, "a local factor is unknown")
        classes, width = len(self.classes), self.archive.shape(stored["norms"]["codes"])[-1]
        widths = (1, classes) if power else (0,)
        require(power in POWERS.values() and width in widths, "an array has the wrong shape")
        values = self._table(stored["values"], terms, classes)
        norms = self._table(stored["norms"], terms, width)
        return LinearScorer(local, mean_length, int(power), values, norms)

    def check_scheme(self, scheme: Any, component: Stored, scorer: Stored) -> None:
        if "check" not in scorer:
            return
        if not np.allclose(factors_check(scheme, scorer["mean_length"]), scorer["check"]):
            raise self._changed("scheme", component, "local factors", False)

    def plugin_cause(self, component: Stored) -> str:
        """What has changed in a component's plugin and what to do about it, if that is known."""
        return ""

    def _changed(self, noun: str, component: Stored, what: str, refines: bool) -> ModelError:
        cause = self.plugin_cause(component) or library_cause(self.manifest["libraries"], refines)
        return ModelError(
            f"The {noun} {component['component']!r} now gives other {what} than when the model was "
            f"trained, so its answers would be wrong. "
            f"{cause or 'Restore its settings and all that it uses'}, or train the model again."
        )

    def _table(self, stored: Stored, terms: int, width: int) -> WeightTable:
        if "steps" not in stored:
            return WeightTable(self.archive.numbers(stored["codes"], np.float32, terms, width))
        steps, offsets = (
            self.archive.numbers(stored[key], np.float32, terms) if key in stored else None
            for key in ("steps", "offsets")
        )
        codes = self.archive.numbers(stored["codes"], np.int8, terms, width)
        return WeightTable(codes, steps, offsets)

    def _meaning(self, stored: Stored) -> Meaning:
        encoder = self.component(stored["encoder"])
        probe = self.archive.numbers(
            stored["probe"], np.float32, *self.archive.shape(stored["probe"])
        )
        heads = [self._head(one, *probe.shape) for one in stored["heads"]]
        require(heads and hasattr(encoder, "facets"), "its encoder is missing")
        share, cut = float(stored["words_share"]), float(stored["cut"])
        require(0 <= share < LARGEST_NUMBER and cut >= 0, "its encoder's share is not a number")
        examples = None
        if stored["examples"]:
            pairs = json.loads(self.archive.array(stored["examples"]).tobytes())
            examples = [(str(text), label) for text, label in pairs]
            require(len(examples) == len(heads[0].anchors), "some of its examples are missing")
        bias = self._for_each_class(stored["bias"])
        return Meaning(str(stored["name"]), encoder, heads, share, bias, cut, probe, examples)

    def _head(self, stored: Stored, facets: int, width: int) -> Head:
        facet, scale = int(stored["facet"]), float(stored["scale"])
        anchors = self.archive.array(stored["anchors"])
        fits = anchors.dtype.kind == "i" and anchors.shape[1:] == (width,) and 0 <= facet < facets
        require(fits and 0 < scale < math.inf, "an array has the wrong shape")
        centre = self.archive.numbers(stored["centre"], np.float32, width)
        shape = len(anchors), len(self.classes)
        weights = self.archive.numbers(stored["weights"], np.float16, *shape)
        return Head(facet, centre, scale, anchors, weights)

    def _for_each_class(self, name: str) -> np.ndarray:
        return self.archive.numbers(name, np.float64, len(self.classes))

    def _decision(self) -> Decision:
        name, least = self.manifest["thresholds"], float(self.manifest["min_probability"])
        require(0 <= least <= OUT_OF_REACH, "its threshold is not a probability")
        thresholds = None if name is None else self._for_each_class(name)
        return Decision(thresholds, bool(self.manifest["at_least_one"]), least)

    def _calibration(self) -> Calibration:
        stored = self.manifest["calibration"]
        scale, shift, lead = numbers = [float(stored[key]) for key in ("scale", "shift", "lead")]
        sound = min(scale, lead) > 0 and all(abs(number) < LARGEST_NUMBER for number in numbers)
        require(sound, "its calibration is not a number")
        return Calibration(scale, shift, lead, bool(stored["doubts_unknown"]))


def checked_terms(packed: bytes) -> KnownTerms:
    require(not packed or packed[-1] == END, "its terms are cut short")
    packed.replace(bytes([END]), b" ").decode()
    return KnownTerms(packed)


def mean_length_in(stored: Stored) -> float:
    mean_length = float(stored["mean_length"])
    require(1 / LARGEST_NUMBER < mean_length < LARGEST_NUMBER, "a mean length is not a number")
    return mean_length


def is_label(name: Any) -> bool:
    return isinstance(name, str | int) or (isinstance(name, float) and math.isfinite(name))
