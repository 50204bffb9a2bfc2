"""Version 1 of the model file, which every release must open with the same answers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tclf.runtime.archive import Archive, require
from tclf.runtime.linear import POWERS
from tclf.runtime.loading import Stored, checked_terms
from tclf.runtime.terms import END, KnownTerms


def upgrade_manifest(archive: Archive, component: Callable[[Stored], Any]) -> None:
    """Give it the keys of version 2, but for the terms."""
    require(not archive.compressed, "it was repacked")
    manifest, about = archive.manifest, archive.manifest["about"]
    manifest["form"] = {key: about[key] for key in about.keys() & _FORM}
    estimate = about.get("estimate") and {"metrics": about["estimate"], "intervals": {}}
    manifest["about"] = {"members": [], "settings": {}} | about | {"estimate": estimate}
    manifest["calibration"]["doubts_unknown"] = False
    manifest |= {"min_probability": 0, "probe": []}
    for scorer in (scorer for view in manifest["views"] for scorer in view["scorers"]):
        if scorer["type"] == "linear":
            scheme = component(scorer["scheme"])
            local = scheme.local_rule()
            scorer["local"] = local if isinstance(local, str) else scorer["scheme"]
            scorer["power"] = POWERS[scheme.row_norm()]
            scorer["values"] = {"codes": scorer["values"]}
            scorer["norms"] = {"codes": scorer["norms"]}


def version1_terms(archive: Archive, stored: Stored) -> KnownTerms:
    data, offsets = archive.array(stored["bytes"]), archive.array(stored["offsets"])
    spans_all = offsets[0] == 0 and offsets[-1] == len(data) and (np.diff(offsets) >= 0).all()
    require(data.dtype == np.uint8 and spans_all and END not in data, "its terms are malformed")
    return checked_terms(KnownTerms.of(data, offsets).packed)


_FORM = {"columns", "label_columns", "label_lists"}
