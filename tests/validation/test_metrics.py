import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import accuracy_score, f1_score

from tclf.base.labels import Labels
from tclf.validation.metrics import score


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_the_metrics_are_scikit_learns(seed, multilabel):
    random = np.random.default_rng(seed)
    truth, predicted = (
        random.random((2, 40, 4)) < 0.3 if multilabel else random.integers(0, 9, (2, 15))
    )
    held = sparse.csr_matrix if multilabel else np.asarray
    names = tuple(range(4 if multilabel else 12))
    expected = {
        f"{kind}-f1": f1_score(truth, predicted, average=kind)
        for kind in ("macro", "micro", "weighted")
    }
    assert score(Labels(names, held(truth)), Labels(names, held(predicted))) == pytest.approx(
        expected | {"accuracy": accuracy_score(truth, predicted)}
    )
