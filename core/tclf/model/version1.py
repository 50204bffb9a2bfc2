"""Version 1 of the model file, which every release must open with the same answers."""

import numpy as np

from tclf.runtime.archive import Archive, Stored
from tclf.runtime.counts import END, KnownTerms
from tclf.runtime.linear import POWERS
from tclf.runtime.loading import Rebuild

_FORM = {"columns", "label_columns", "label_lists"}


def upgrade_manifest(archive: Archive, rebuild: Rebuild) -> None:
    """Give it the keys of version 2, but for the terms."""
    archive.require(not archive.compressed, "it was repacked")
    manifest, about = archive.manifest, archive.manifest["about"]
    manifest["form"] = {key: about[key] for key in about.keys() & _FORM}
    estimate = about.get("estimate") and {"metrics": about["estimate"], "intervals": {}}
    manifest["about"] = {"members": [], "settings": {}} | about | {"estimate": estimate}
    manifest["calibration"]["doubts_unknown"] = False
    manifest |= {"min_probability": 0, "probe": []}
    for scorer in (scorer for view in manifest["views"] for scorer in view["scorers"]):
        if scorer["type"] == "linear":
            scheme = rebuild(scorer["scheme"])
            local = scheme.local_rule()
            scorer["local"] = local if isinstance(local, str) else scorer["scheme"]
            scorer["power"] = POWERS[scheme.row_norm()]
            scorer["values"] = {"codes": scorer["values"]}
            scorer["norms"] = {"codes": scorer["norms"]}


def version1_terms(archive: Archive, stored: Stored) -> bytes:
    """Packed as in version 2."""
    data, offsets = archive.array(stored["bytes"]), archive.array(stored["offsets"])
    spans_all = offsets[0] == 0 and offsets[-1] == len(data) and (np.diff(offsets) >= 0).all()
    sound = data.dtype == np.uint8 and spans_all and END not in data
    archive.require(sound, "its terms are malformed")
    return KnownTerms.of(data, offsets).packed
