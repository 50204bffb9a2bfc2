"""Terms that a formula cannot tell apart are worked out once."""

import numpy as np
import pytest
from scipy import sparse

import tclf
from tclf.base.labels import Labels

FIELDS = "tp", "class_tf", "class_tf_squared", "df", "total_tf", "tf_log_tf", "class_frequency"


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_each_terms_stand_in_has_all_its_statistics(seed, multilabel):
    random = np.random.default_rng(seed)
    present = random.random((60, 3000)) < 0.01
    present[random.integers(0, 60, 3000), np.arange(3000)] = True
    counts = present * random.choice([1, 2, 3, 0.5], present.shape, p=[0.7, 0.1, 0.1, 0.1])
    sets = [np.flatnonzero(row) for row in random.random((60, 5)) < 0.3]
    labels = Labels.of([[f"c{n}" for n in row] for row in sets] if multilabel else [*range(5)] * 12)
    stats = tclf.TermStats.of(sparse.csr_matrix(counts), labels)
    fewer, stand_ins = stats.distinct
    assert len(fewer.df) < 0.6 * len(stats.df)
    for field in FIELDS:
        assert np.array_equal(getattr(fewer, field)[..., stand_ins], getattr(stats, field)), field
