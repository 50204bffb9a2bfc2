"""Scikit-learn's estimators, by way of skops.

A skops file is a zip whose names are memory addresses. It is taken apart and renumbered here, so
that equal estimators give equal bytes and the model's own checks cover every part.
"""

import io
import json
import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np
import skops.io
from scipy import sparse

from tclf.base.errors import InputError, describe
from tclf.model.providers import objects_with

_SCHEMA = "schema.json"
_TRUSTED = ("sklearn.", "_loss.")
_MATRICES = {f"scipy.sparse._csr.csr_{kind}" for kind in ("matrix", "array")}
_NOT_MODELS = ("sklearn.externals", "sklearn.utils._testing", "sklearn.datasets")


def to_parts(estimator: Any, pack: Callable[[Any], Any]) -> dict[str, Any]:
    try:
        packed = skops.io.dumps(estimator)
    except Exception as error:
        raise InputError(f"The model cannot be saved. {describe(error)}") from None
    _trusted(packed)  # Better to refuse now than to write a file that will not open.
    numbers: dict[Any, int] = {}
    files: dict[str, Any] = {}
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        schema = json.loads(archive.read(_SCHEMA))
        for node in objects_with({"__loader__"}, schema):
            if "__id__" in node:
                node["__id__"] = numbers.setdefault(node["__id__"], len(numbers) + 1)
            if "file" in node:
                content, suffix = archive.read(node["file"]), node["file"].rpartition(".")[2]
                node["file"] = f"{numbers.setdefault(node['file'], len(numbers) + 1)}.{suffix}"
                if node["file"] not in files:
                    is_sparse = node["__loader__"] == "SparseMatrixNode"
                    files[node["file"]] = pack(
                        sparse.load_npz(io.BytesIO(content))
                        if is_sparse
                        else np.frombuffer(content, np.uint8)
                    )
    return {"skops": np.frombuffer(json.dumps(schema).encode(), np.uint8), **files}


def from_parts(encoded: dict[str, Any], unpack: Callable[[Any], Any]) -> Any:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(_SCHEMA, unpack({"array": encoded["skops"]}).tobytes())
        for name in encoded.keys() - {"skops"}:
            with archive.open(name, "w", force_zip64=True) as file:
                if sparse.issparse(part := unpack(encoded[name])):
                    sparse.save_npz(file, part, compressed=False)
                else:
                    file.write(part.tobytes())
    return skops.io.loads(buffer.getvalue(), trusted=_trusted(buffer.getvalue()))


def _trusted(packed: bytes) -> list[str]:
    """Beyond skops' own list, only scikit-learn's classes: a function could be made to run."""
    names = skops.io.get_untrusted_types(data=packed)
    for name in names:
        is_class = name.rpartition(".")[2].lstrip("_")[:1].isupper()
        own = is_class and name.startswith(_TRUSTED) and not name.startswith(_NOT_MODELS)
        if not own and name not in _MATRICES:
            raise InputError(f"A model file cannot hold {name}, which is not scikit-learn's own.")
    return names
