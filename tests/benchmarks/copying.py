"""What keeping near-copies in one fold does to estimates and to models, and what it costs."""

import runpy
from pathlib import Path

import numpy as np
from corpora import at_hand
from measuring import TCLF, best_process, best_seconds

import tclf
from tclf.features.near_copies import near_copies

COPIES = runpy.run_path(str(Path(__file__).parents[1] / "copies.py"))
WITH_TEST_SPLITS = [
    *("20ng", "banking77", "cls_fr_books", "imdb", "ohsumed", "r8", "r52", "reuters_modapte"),
    *("th_wisesight", "trec6", "tweeteval_emoji", "tweets_fr_3class"),
]
WITHOUT = ["mr", "polarity", "sarcasm", "subjectivity", "xstance_fr", "zh_chnsenticorp"]


def columns(data, name, part="train"):
    corpus = tclf.read(data / name / f"{part}.jsonl.gz")
    return np.array(list(corpus.texts), object), np.array(corpus.labels.decode(), object)


def few_of_each(labels, count, seed):
    random = np.random.default_rng(seed)
    return np.concatenate(
        [random.permutation(np.flatnonzero(labels == one))[:count] for one in np.unique(labels)]
    )


def accuracy(*data, **settings):
    return 100 * tclf.compare(*data, schemes="tfidf", **settings).best.score("accuracy")


def dressed(data, seeds=(0, 1, 2)):
    """Ten banking77 texts a class, four times each."""
    at_hand(data, ["banking77"])
    (texts, labels), test = columns(data, "banking77"), columns(data, "banking77", "test")
    rows = []
    for name, variant in {"the originals": None, **COPIES["VARIANTS"]}.items():
        scores = []
        for seed in seeds:
            drawn = few_of_each(labels, 10, seed)
            own = list(texts[drawn]), list(labels[drawn])
            if variant:
                own = COPIES["copied"](own[0], variant, 4, seed), list(labels[drawn].repeat(4))
            auto = 100 * tclf.TextClassifier(auto=True).fit(*own).score(*test)
            once = accuracy(*(column[:: 4 if variant else 1] for column in own))
            scores.append([accuracy(*own, group_duplicates=False), accuracy(*own), once, auto])
        titles = "copies split", "kept together", "one copy of each", "--auto on the test split"
        rows.append({"texts": name, **dict(zip(titles, np.mean(scores, 0).tolist(), strict=True))})
    return rows


def estimates(data):
    rows = []
    for name in at_hand(data, WITH_TEST_SPLITS + WITHOUT):
        corpus = tclf.read(data / name / ("all.jsonl.gz" if name in WITHOUT else "train.jsonl.gz"))
        sizes = np.bincount(near_copies(corpus.texts, corpus.text_ids))
        row = {
            "corpus": name,
            "in groups %": float(100 * sizes[sizes > 1].sum() / len(corpus)),
            "largest": int(sizes.max()),
            "copies split": accuracy(corpus, group_duplicates=False),
            "kept together": accuracy(corpus),
        }
        if name not in WITHOUT:
            row["test split"] = accuracy(corpus, test=tclf.read(data / name / "test.jsonl.gz"))
        rows.append(row)
    return rows


def cost(data):
    rows = []
    for name in at_hand(data, ["mr/all", "polarity/all", "r8/train", "banking77/train"]):
        corpus = tclf.read(data / f"{name}.jsonl.gz")
        grouping = best_seconds(near_copies, corpus.texts, corpus.text_ids)
        command = "compare", data / f"{name}.jsonl.gz", "--schemes", "all", "--split-duplicates"
        rest = best_process(*TCLF, *command).seconds
        rows.append(
            {"case": name, "grouping s": grouping, "the rest s": rest, "%": 100 * grouping / rest}
        )
    return rows
