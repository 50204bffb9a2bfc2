"""The hooks. Each returns a dict from name to an unfitted prototype, which tclf clones."""

from typing import Any

import pluggy

hookspec = pluggy.HookspecMarker("tclf")
hookimpl = pluggy.HookimplMarker("tclf")


@hookspec
def tclf_tokenizers() -> dict[str, Any]:
    """`tclf.Tokenizer` instances, or functions from a string to its tokens."""
    raise NotImplementedError


@hookspec
def tclf_weightings() -> dict[str, Any]:
    """`tclf.Weighting` instances."""
    raise NotImplementedError


@hookspec
def tclf_selectors() -> dict[str, Any]:
    """`tclf.Selector` instances."""
    raise NotImplementedError


@hookspec
def tclf_classifiers() -> dict[str, Any]:
    """Classifiers with scikit-learn's interface."""
    raise NotImplementedError


@hookspec
def tclf_encoders() -> dict[str, Any]:
    """`tclf.Encoder` instances, or functions from a list of texts to a text-by-dimension array."""
    raise NotImplementedError


@hookspec
def tclf_readers() -> dict[str, Any]:
    """Functions from a `tclf.DataSource` to its table, or to None unless it is surely theirs."""
    raise NotImplementedError
