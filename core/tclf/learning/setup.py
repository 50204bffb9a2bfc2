"""One way from texts to class scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tclf.features.preparation import Preparation
from tclf.features.selection import KEEP_ALL, Cut
from tclf.features.specs import Spec
from tclf.features.weighting import Weighting

RAW_TEXTS = Preparation()


@dataclass(frozen=True, eq=False)
class Setup:
    """Terms, a scheme, a cut and a classifier; or any other preparation and a `Method`."""

    classifier: Any
    scheme: Weighting = field(default_factory=Weighting)
    cut: Cut = KEEP_ALL
    preparation: Preparation = RAW_TEXTS
    """Setups that hold the same object share its result."""
    train_size: int | None = None
    """How many texts to draw from each training part. None takes them all."""
    axes: Mapping[str, Any] = field(default_factory=dict)
    """What tells it from the other setups of a grid, as results show it."""
    specs: Mapping[str, Spec] = field(default_factory=dict)
    """How each of its components was named, by axis."""
    variants: tuple["Setup", ...] = ()
    """What tuning chooses among. The setup itself is then only a copy of the first."""
    tuned: Mapping[str, Any] = field(default_factory=dict)
    """In a variant, the settings that tell it from the others."""

    def variant(self, tuned: Sequence[Mapping[str, Any]]) -> "Setup":
        """The one that tuning chose in most splits. Without variants, the setup itself."""
        return max(self.variants or [self], key=lambda one: tuned.count(one.tuned))

    @property
    def threaded(self) -> bool:
        """Whether it releases the GIL and changes nothing shared, so that threads can run it."""
        return bool(getattr(self.classifier, "threaded", False))
