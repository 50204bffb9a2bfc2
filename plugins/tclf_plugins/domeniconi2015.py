"""IDF excluding the category."""

import numpy as np

import tclf


class IdfExcludingCategory(tclf.Weighting):
    """IDF over the documents outside a class, so that being common within it costs nothing."""

    citation = "Domeniconi, Moro, Pasolini & Sartori 2015"
    formula = "log((C+D) / max(1, C))"
    termwise = True

    def term_weights(self, stats: tclf.TermStats) -> np.ndarray:
        outside = np.maximum(1, stats.n_documents - stats.class_sizes)
        return np.log(outside / np.maximum(1, stats.fp))


@tclf.hookimpl
def tclf_weightings() -> dict[str, tclf.Weighting]:
    return {"tf-idfec": IdfExcludingCategory()}
