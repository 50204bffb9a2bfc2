"""How often the tests are wrong, and how often they find a real gap."""

import numpy as np

import tclf
from benchmarks.corpora import at_hand
from benchmarks.worlds import Drawn, Trained, Unstable
from tclf.validation import ranks
from tclf.validation.significance import ALPHA, setup_intervals, setup_p_values


def simulate(world, metric, runs, seed=0):
    """The shares of runs with a false "better", against the best and against a baseline; of worse
    schemes found; and of intervals that hold the long-run mean."""
    rng = np.random.default_rng(seed)
    top = np.array(world.qualities) == max(world.qualities)
    beaten, differing, scores, intervals = [], [], [], []
    for _ in range(runs):
        trials, predictions = world(rng)
        scores.append(np.array([trials.scores(own)[metric] for own in predictions]))
        order = np.argsort(-scores[-1], kind="stable")
        places = np.argsort(order)
        ranked = [predictions[number] for number in order]
        ranked_scores, baselines = scores[-1][order], [places[top.argmax()]]
        ranges = setup_intervals(trials, metric, ranked, ranked_scores)
        p_values, p_baselines = setup_p_values(trials, metric, ranked, ranked_scores[0], baselines)
        beaten.append([p_values[place] <= ALPHA for place in places])
        differing.append([_significant(p_baselines[place]) for place in places])
        intervals.append([ranges[place] for place in places])
    beaten, mean = np.array(beaten), np.array(scores)[:, top].mean()
    low, high = np.array(intervals)[:, top].T
    return {
        "false_better": float(beaten[:, top].any(axis=1).mean()),
        "false_against_baseline": float(np.array(differing)[:, top].any(axis=1).mean()),
        "found": None if top.all() else float(beaten[:, ~top].mean()),
        "coverage": float(((low <= mean) & (mean <= high)).mean()),
    }


def simulate_corpora(setups, corpora, lead, runs, seed=0):
    """Scores are standard normal on each corpus, and the first setup's are `lead` higher."""
    rng = np.random.default_rng(seed)
    critical, wilcoxon, nemenyi = ranks.critical_difference(setups, corpora), [], []
    for _ in range(runs):
        scores = rng.standard_normal((setups, corpora))
        scores[0] += lead
        mean_ranks = ranks.mean_ranks(scores)
        order = np.argsort(mean_ranks)
        wilcoxon.append(np.array(ranks.p_against_leader(scores[order]))[order.argsort()] <= ALPHA)
        nemenyi.append(mean_ranks - mean_ranks.min() >= critical)
    tests = {"wilcoxon": np.array(wilcoxon), "nemenyi": np.array(nemenyi)}
    tests["either"] = tests["wilcoxon"] | tests["nemenyi"]
    if lead:
        return {name: float(beaten[:, 1:].mean()) for name, beaten in tests.items()}
    return {name: float(beaten.any(axis=1).mean()) for name, beaten in tests.items()}


def _significant(p_value):
    return p_value is not None and p_value <= ALPHA


ONE_AHEAD = (0.83,) + (0.8,) * 39
TWO, TEN, UNEQUAL = (0.5,) * 2, (0.5,) * 10, (0.7, 0.5)
FEW = {"texts": 5100, "signal": 0.5, "design": "holdout"}
SKEWED = Drawn(texts=1000, classes=50, skew=1.5)
WORLDS = {
    "40 drawn, 5,000 texts": (Drawn(), "macro-f1"),
    "40 drawn, a test set of 2,000": (Drawn(texts=2000, folds=1), "accuracy"),
    "40 drawn, 60 texts": (Drawn(texts=60), "macro-f1"),
    "40 drawn, 50 skewed classes": (SKEWED, "macro-f1"),
    "the same, weighted F1": (SKEWED, "weighted-f1"),
    "40 drawn, each text 5 times": (Drawn(texts=2000, copies=5), "macro-f1"),
    "10 drawn, multi-label": (
        Drawn(texts=600, classes=20, skew=1, qualities=(0.8,) * 10, multilabel=True, folds=1),
        "micro-f1",
    ),
    "40 trained": (Trained(), "macro-f1"),
    "10 trained, 5 repeats": (Trained(qualities=TEN, repeats=5), "macro-f1"),
    "40 trained on random labels": (Trained(signal=0), "macro-f1"),
    "2 trained on random labels, 5 repeats": (
        Trained(signal=0, qualities=TWO, repeats=5),
        "macro-f1",
    ),
    "10 trained, in order of time": (Trained(qualities=TEN, design="time"), "macro-f1"),
    "10 trained, 100 a fold, 3 draws": (
        Trained(2000, 0.5, TEN, design="curve", repeats=3),
        "macro-f1",
    ),
    "2 trained, 100 against 5,000": (Trained(qualities=TWO, **FEW), "macro-f1"),
    "2 trained, 100 against 5,000, 2 repeats": (
        Trained(qualities=TWO, repeats=2, **FEW),
        "macro-f1",
    ),
    "10 trained, 100 against 5,000, 10 repeats": (
        Trained(qualities=TEN, repeats=10, **FEW),
        "macro-f1",
    ),
    "2 trained, 100 of 300 against 5,000, 10 draws": (
        Trained(300, 0.5, TWO, design="test set", repeats=10),
        "macro-f1",
    ),
    "2 unstable by 2 points": (Unstable(), "macro-f1"),
    "2 unstable by 2 points, 3 repeats": (Unstable(repeats=3), "macro-f1"),
    "2 unstable by 5 points, 5 repeats": (Unstable(deviation=0.05, repeats=5), "macro-f1"),
    "10 unstable by 5 points, 10 repeats": (Unstable((0.7,) * 10, 0.05, 10), "macro-f1"),
    "1 of 40 drawn is 3 points ahead": (Drawn(qualities=ONE_AHEAD), "macro-f1"),
    "the same, with independent errors": (Drawn(qualities=ONE_AHEAD, shared=0), "macro-f1"),
    "2 of 40 drawn are 3 points ahead": (Drawn(qualities=(0.83, *ONE_AHEAD[:-1])), "macro-f1"),
    "1 of 2 unstable is 3 points ahead": (Unstable((0.73, 0.7)), "macro-f1"),
    "the same, 10 repeats": (Unstable((0.73, 0.7), repeats=10), "macro-f1"),
    "the same, 20 repeats": (Unstable((0.73, 0.7), repeats=20), "macro-f1"),
}
CORPORA = [(43, 12), (43, 20), (10, 12), (3, 8)]


def run(runs=400):
    return [
        {"case": case, "metric": metric, "runs": runs, **simulate(world, metric, runs)}
        for case, (world, metric) in WORLDS.items()
    ]


def across_corpora(runs=400):
    """With no lead, the share of runs with a false "better"; else of worse setups found."""
    return [
        {"setups": setups, "corpora": corpora, "lead": lead}
        | simulate_corpora(setups, corpora, lead, runs if lead == 0 else runs // 10)
        for setups, corpora in CORPORA
        for lead in (0, 2)
    ]


class RandomTerms(tclf.Weighting):
    """TF-IDF on a random half of the terms, drawn anew for each training set."""

    salt: int = 0

    def term_weights(self, stats):
        rng = np.random.default_rng([self.salt, int(stats.df @ np.arange(len(stats.df)))])
        return np.log(stats.n_documents / stats.df) * (rng.random(len(stats.df)) < 0.5)


def on_real_texts(data, runs=100):
    """The share of runs with a winner on trec6, with 109 training texts against 5,343."""
    at_hand(data, ["trec6"])
    corpus, rows = tclf.read(data / "trec6" / "train.jsonl.gz"), []
    cases = {
        "two equal schemes": {"a": RandomTerms(salt=1), "b": RandomTerms(salt=2)},
        "tfidf and tf-rf": "tfidf,tf-rf",
    }
    for case, schemes in cases.items():
        for repeats in 1, 3, 10:
            settings = {"schemes": schemes, "holdout": 0.98, "repeats": repeats, "jobs": 1}
            found = [tclf.compare(corpus, seed=seed, **settings).rows for seed in range(runs)]
            beaten = np.mean([[not row.tied_with_best for row in own] for own in found], axis=0)
            wins = {"first wins": float(beaten[1]), "second wins": float(beaten[0])}
            rows.append({"case": case, "repeats": repeats, **wins})
    return rows
