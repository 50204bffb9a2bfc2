import numpy as np
import pytest
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold

import tclf
from tclf.base.labels import Labels
from tclf.validation.dealing import units_of
from tclf.validation.splitter import Splitter


@pytest.mark.parametrize(
    ("settings", "theirs"),
    [
        ({"count": 5}, StratifiedKFold(5, shuffle=True, random_state=0)),
        ({"shuffle": False, "count": 4}, StratifiedKFold(4)),
        (
            {"count": 5, "repeats": 2},
            RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0),
        ),
    ],
)
def test_without_duplicates_the_folds_are_scikit_learns(settings, theirs):
    y = np.random.default_rng(0).choice(list("zyxw"), 203, p=[0.5, 0.3, 0.1, 0.1])
    ours = Splitter(Labels.of(y), np.arange(len(y))).in_folds(**settings).splits
    assert [split.test.tolist() for split in ours] == [t.tolist() for _, t in theirs.split(y, y)]


@pytest.mark.parametrize("seed", range(20))
def test_units_stay_whole_and_every_row_is_tested_once(seed):
    random = np.random.default_rng(seed)
    size = random.integers(30, 300)
    texts, groups = random.integers(0, 4 * size, (2, size))
    labels = Labels.of(random.integers(0, random.integers(2, 12), size))
    splits = Splitter(labels, units_of(size, [texts, groups]), seed=seed).in_folds(5).splits
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(size))
    for train, test, _ in splits:
        assert len(test) and len(train) + len(test) == size
        assert not set(texts[train]) & set(texts[test])
        assert not set(groups[train]) & set(groups[test])


def test_a_few_large_groups_go_to_different_folds():
    groups = np.r_[np.repeat(np.arange(5), 100), 5 + np.arange(100)]
    splits = Splitter(Labels.of([0] * 600), units_of(600, [groups])).in_folds(5).splits
    assert [len(split.test) for split in splits] == [120] * 5


def test_a_hold_out_takes_its_share_of_each_class():
    y = np.repeat([0, 1, 2], [100, 50, 10])
    [(_, test, _)] = Splitter(Labels.of(y), np.arange(160)).holding_out(0.4).splits
    assert np.bincount(y[test]).tolist() == [40, 20, 4]


def test_a_fold_column_gives_folds_or_one_test_part():
    def splits_from_column(name, values):
        corpus = tclf.Corpus.of(["one", "two", "three"], list("aba")).with_column(name, values)
        result = tclf.compare(corpus, schemes="tf", fold_column=name).corpora[0]
        return result.dataset.splitter.splits

    assert [s.test.tolist() for s in splits_from_column("f", ["2", "1", "2"])] == [[1], [0, 2]]
    [only] = splits_from_column("f", ["train", "Test ", "dev"])
    assert (only.train.tolist(), only.test.tolist()) == ([0, 2], [1])


def test_too_few_distinct_texts_are_refused():
    with pytest.raises(tclf.InputError, match="only 2 distinct texts"):
        tclf.compare(["a", "b"] * 10, ["x", "y"] * 10)
