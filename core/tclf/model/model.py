"""A trained model as tclf holds it: the runtime's, with its records, and faster on many texts."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError, describe
from tclf.base.registry import Entry
from tclf.corpus.texts import Texts
from tclf.model.about import About
from tclf.model.seen import SeenTexts
from tclf.runtime.explaining import Explanation
from tclf.runtime.judging import Judgement
from tclf.runtime.model import PortableModel

if TYPE_CHECKING:
    from tclf.base.labels import Labels

FEW_BYTES = 60
"""Up to here NumPy is the quicker, even once the kernels are loaded."""
WORTH_LOADING = 1_500_000
"""Bytes of text times views that take NumPy about as long as it takes to load the kernels."""
WORTH_FINISHING = 50_000
"""The same where training has loaded Numba and most of the kernels."""
_work_done = 0


@dataclass(frozen=True, eq=False)
class Model(PortableModel):
    columns: dict[str, Any] = field(default_factory=dict)
    """The training file's `text`, `label` and `label_separator`: the defaults for later input."""
    label_columns: list[Any] | None = None
    """If `y` was a table of 0 and 1, its columns."""
    label_lists: bool = False
    """Whether `y` held a list of labels for each text."""
    about: About = field(default_factory=About)
    seen: SeenTexts | None = None
    probe: tuple[str, ...] = ()
    """Words of the training texts, by which a saved model checks its tokenizers."""
    entries: tuple[Entry, ...] = ()
    """The registered names that it was built from."""

    @property
    def terms(self) -> int:
        return sum(len(view.terms) for view in self.views)

    def judge(self, texts: Any, jobs: int | None = None) -> Judgement:
        parts = list(self.judge_in_parts(texts, jobs))
        if len(parts) == 1:
            return parts[0]
        scores = np.vstack([np.empty((0, len(self.classes))), *(part.scores for part in parts)])
        unknown = np.concatenate([np.empty(0, bool), *(part.unknown for part in parts)])
        return Judgement(self.classes, self.decision, self.calibration, scores, unknown)

    def judge_in_parts(self, texts: Any, jobs: int | None = None) -> Iterator[Judgement]:
        """NumPy and the kernels give the same scores, so the choice is one of speed alone."""
        texts = Texts.of(texts)
        with self._blaming_plugins():
            if self.linear and not _repays_kernels(texts.nbytes, len(self.views)):
                by_words = self.judge_by_words(list(texts))
            else:
                from tclf.model.accelerating import judge_compiled

                by_words = judge_compiled(self, texts, jobs)
            yield from self._refined(by_words, texts.take, jobs)

    def expect(self, nbytes: int) -> None:
        """Be told that so much text is coming, so that NumPy need not make a slow start on it."""
        if nbytes * len(self.views) >= WORTH_LOADING:
            import tclf.model.accelerating  # noqa: F401 (Once loaded, the kernels are used.)

    def warm(self) -> None:
        """Do now whatever would otherwise delay some later answer."""
        from tclf.model.accelerating import judge_compiled

        for view in self.views:
            view.terms.index  # noqa: B018 (It is built on first use.)
        list(judge_compiled(self, Texts.of(["Warm é 北京"]), None))
        self.explain("Warm")
        if self.meaning:
            with self._blaming_plugins():
                self.meaning.say(self.meaning.encode(["Warm"]))

    def scores(self, texts: Any, jobs: int | None = None) -> Array:
        """Text-by-class."""
        return self.judge(texts, jobs).scores

    def predict(self, texts: Any, jobs: int | None = None) -> "Labels":
        """The likeliest labels, however unsure."""
        from tclf.base.labels import Labels

        parts = [self.labels(part.scores) for part in self.judge_in_parts(texts, jobs)]
        return Labels.joined(parts or [self.labels(self.scores([]))])

    def sure_labels(self, texts: Any, jobs: int | None = None) -> "Labels":
        """For each text, the set of labels that the model does not withhold."""
        from scipy import sparse

        from tclf.base.labels import Labels

        parts = []
        for part in self.judge_in_parts(texts, jobs):
            rows, classes = chosen = part.chosen()
            given = part.sure(chosen)
            marks = np.ones(given.sum(), bool), (rows[given], classes[given])
            parts.append(Labels(self.classes, sparse.csr_matrix(marks, part.scores.shape)))
        return Labels.joined(parts) if parts else self.predict([])

    def labels(self, scores: Array) -> "Labels":
        from tclf.base.labels import Labels
        from tclf.learning.decision import decide

        return Labels(self.classes, decide(self.decision, scores))

    def explain(self, text: str, number: int | None = None) -> Explanation:
        with self._blaming_plugins():
            return super().explain(text, number)

    @contextmanager
    def _blaming_plugins(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception as error:
            names = " or ".join(dict.fromkeys(entry.name for entry in self.entries))
            raise InputError(
                f"The model's plugin code ({names}) failed: {describe(error)}"
            ) from error


def _repays_kernels(nbytes: int, views: int) -> bool:
    """A stream's length is unknown, so they are loaded once NumPy has spent what that costs."""
    global _work_done
    if nbytes <= FEW_BYTES:
        return False
    _work_done += nbytes * views
    worth = WORTH_FINISHING if "tclf.kernels.interning" in sys.modules else WORTH_LOADING
    return _work_done > worth or "tclf.model.accelerating" in sys.modules
