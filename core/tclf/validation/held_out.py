"""What a setup made of texts that it was not trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import Unsuitable, describe
from tclf.base.labels import Labels
from tclf.runtime.judging import Decision
from tclf.validation.trials import Trials

Status = Literal["ok", "skipped", "failed"]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Of one split or, joined, of all: its arrays then line up with its `trials`."""

    status: Status = "ok"
    reason: str | None = None
    """Why it was skipped or failed, or what to know about it, such as non-convergence."""
    predicted: Labels | None = None
    margins: Array | None = None
    """How far ahead each predicted class was, on the classifier's own scale."""
    scores: Array | None = None
    """If asked for: text-by-class, with -inf for a class that the training part lacked."""
    terms: float | None = None
    fit_seconds: float | None = None
    predict_seconds: float | None = None
    tuned: tuple[Mapping[str, Any], ...] = ()
    """The settings that tuning chose in each split."""
    decision: Decision | None = None
    """While a split is at work: how scores will become answers, as its training rows settled."""
    trials: Trials | None = None

    @classmethod
    def of_error(cls, error: BaseException) -> "HeldOut":
        return cls("skipped" if isinstance(error, Unsuitable) else "failed", describe(error))

    @classmethod
    def joined(cls, parts: Sequence["HeldOut"]) -> "HeldOut":
        """A fault in any split is the whole's. Terms and seconds are means."""
        for status in "failed", "skipped":
            for part in parts:
                if part.status == status:
                    return part

        def gathered(name: str, combine: Any) -> Any:
            values = [getattr(part, name) for part in parts]
            return None if any(value is None for value in values) else combine(values)

        remarks = dict.fromkeys(part.reason for part in parts if part.reason)
        return cls(
            reason="; ".join(remarks) or None,
            predicted=gathered("predicted", Labels.joined),
            margins=gathered("margins", np.concatenate),
            scores=gathered("scores", np.concatenate),
            terms=gathered("terms", fmean),
            fit_seconds=gathered("fit_seconds", fmean),
            predict_seconds=gathered("predict_seconds", fmean),
            tuned=tuple(choice for part in parts for choice in part.tuned),
        )
