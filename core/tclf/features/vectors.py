"""An encoder as the preparation of a setup."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from tclf.base.arrays import Array
from tclf.corpus.texts import Texts
from tclf.features.counting import Spread
from tclf.features.encoder import Encoder
from tclf.features.encoding import encode
from tclf.features.preparation import Preparation
from tclf.features.specs import Spec
from tclf.features.vector_cache import VectorCache, encoder_key


@dataclass(frozen=True, eq=False)
class Vectors(Preparation):
    """Text-by-facet-by-dimension. They are made on this machine, where the cache is."""

    spec: Spec
    encoder: Encoder
    """The spec's, pinned."""
    key: str | None
    """None for an object of the user's own, whose code cannot be traced."""
    _seconds_a_text: list[float] = field(default_factory=list)

    @classmethod
    def of(cls, spec: Spec) -> "Vectors":
        """This is when a model is downloaded."""
        encoder = spec.component.pinned()
        return cls(spec, encoder, encoder_key(encoder, spec.entries[0]) if spec.entries else None)

    @property
    def name(self) -> str:
        # An object's own label may hold its address, which would make equal models differ.
        return self.spec.text or repr(self.spec.component)

    def prepare(self, texts: Texts, jobs: int | None, spread: Spread | None = None) -> Array:
        cache = VectorCache(self.key)
        vectors = encode(self.encoder, texts, cache, jobs)
        self._seconds_a_text[:] = [cache.seconds / max(len(texts), 1)]
        return vectors

    def seconds_a_text(self) -> float:
        return sum(self._seconds_a_text)

    def settings(self) -> Hashable:
        return self.key
