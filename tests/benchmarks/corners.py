"""Every component, format, call and command, beside its plain scikit-learn equivalent.

Each case runs on two corpora, at one size and at ten times it.
"""

import gzip
import json
import pickle
import re
import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
import Stemmer
from measuring import TCLF, best_seconds, process
from sklearn import datasets, feature_selection, naive_bayes
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import tclf
from tclf.base.registry import installed

CORPORA = {"small": ("ohsumed", 180), "large": ("tweeteval_emoji", 2_600)}
STEM = Stemmer.Stemmer("english").stemWords
TOKENIZERS = {
    "word": {"token_pattern": r"\w+"},
    "sklearn": {},
    "whitespace": {"analyzer": str.split},
    "char": {"analyzer": "char", "ngram_range": (2, 5)},
    "stem": {"analyzer": lambda text: STEM(re.findall(r"\w+", text.lower()))},
}
CLASSIFIERS = {
    "linear-svm": LinearSVC(),
    "linear-svm:loss=hinge": LinearSVC(loss="hinge"),
    "logistic": LogisticRegression(),
    "multinomial-nb": naive_bayes.MultinomialNB(),
    "complement-nb": naive_bayes.ComplementNB(),
    "knn": KNeighborsClassifier(weights="distance"),
    "svm": SVC(),
    "mlp": MLPClassifier(early_stopping=True, random_state=0),
    "kernel-nb": None,
    "class-sums": None,
    "largest-sum": None,
}
SCRIPT = """
import sys, pickle, pandas
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import classification_report
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
data, path = pandas.read_csv(sys.argv[1]), sys.argv[2]
plain = make_pipeline(TfidfVectorizer(), LinearSVC())
svm = CalibratedClassifierCV(LinearSVC(), cv=3, ensemble=False)
calibrated = make_pipeline(TfidfVectorizer(), svm)
load = lambda: pickle.load(open(path, "rb"))
"""


def component_cases(texts, labels, scratch):
    for name, options in TOKENIZERS.items():
        theirs = partial(CountVectorizer(**options).fit_transform, texts)
        yield f"tokenizer {name}", partial(tclf.count_terms, texts, name), theirs
    for name in installed().entries["selectors"]:
        ours = tclf.Vectorizer(selector=name, features=500)
        best = feature_selection.SelectKBest(feature_selection.chi2, k=500)
        theirs = make_pipeline(CountVectorizer(), best, TfidfTransformer())
        yield f"selector {name}", *(partial(v.fit_transform, texts, labels) for v in (ours, theirs))
    for name, classifier in CLASSIFIERS.items():
        # These two would take the peer many minutes on all of the large corpus.
        end = len(texts) // (8 if name in ("svm", "mlp") and len(texts) > 2000 else 1)
        train, test = (texts[:end], labels[:end]), (texts[: end // 4], labels[: end // 4])
        ours = partial(tclf.compare, *train, test=test, schemes="tfidf", classifiers=name)
        theirs = None if classifier is None else partial(fit_and_score, classifier, train, test)
        yield f"classifier {name}", ours, theirs


def fit_and_score(classifier, train, test):
    return make_pipeline(TfidfVectorizer(), classifier).fit(*train).score(*test)


def format_cases(texts, labels, scratch):
    table = pd.DataFrame({"text": texts, "label": labels})
    for suffix, write, read in [
        ("csv", partial(table.to_csv, index=False), pd.read_csv),
        ("csv.gz", partial(table.to_csv, index=False), pd.read_csv),
        ("csv.zip", partial(table.to_csv, index=False), pd.read_csv),
        ("tsv", partial(table.to_csv, index=False, sep="\t"), pd.read_table),
        ("json", partial(table.to_json, orient="records"), pd.read_json),
        (
            "jsonl",
            partial(table.to_json, orient="records", lines=True),
            partial(pd.read_json, lines=True),
        ),
        ("parquet", table.to_parquet, pd.read_parquet),
        ("xlsx", partial(table.to_excel, index=False), pd.read_excel),
    ]:
        write(path := scratch / f"data.{suffix}")
        yield f"read {suffix}", partial(tclf.read, path), partial(read, path)
    pairs = [(" ".join(text.split()), label) for text, label in zip(texts, labels, strict=True)]
    names = ",".join(set(labels))
    header = f"@relation r\n@attribute text string\n@attribute class {{{names}}}\n@data\n"
    for suffix, content in [
        ("txt", "".join(f"__label__{label} {text}\n" for text, label in pairs)),
        ("arff", header + "".join(f"{json.dumps(t, ensure_ascii=False)},{c}\n" for t, c in pairs)),
    ]:
        (path := scratch / f"data.{suffix}").write_text(content)
        yield f"read {'fastText' if suffix == 'txt' else suffix}", partial(tclf.read, path), None
    folder = scratch / f"folder{len(texts)}"
    for number, (text, label) in enumerate(pairs):
        (folder / label).mkdir(parents=True, exist_ok=True)
        (folder / label / f"{number}.txt").write_text(text)
    yield (
        "read folders",
        partial(tclf.read, folder),
        partial(datasets.load_files, folder, encoding="utf-8"),
    )


def call_cases(texts, labels, scratch):
    plain = make_pipeline(TfidfVectorizer(), LinearSVC())
    ours = partial(tclf.compare, texts, labels, schemes="tfidf")
    yield "tclf.compare", ours, partial(cross_val_score, plain, texts, labels, n_jobs=-1)
    counts = CountVectorizer().fit_transform(texts)
    schemes = tclf.create("weightings", "tfidf"), TfidfTransformer()
    yield "scheme.fit_transform", *(partial(s.fit_transform, counts) for s in schemes)
    vectorizers = tclf.Vectorizer(), TfidfVectorizer()
    for method in "fit_transform", "transform":
        yield f"Vectorizer.{method}", *(partial(getattr(v, method), texts) for v in vectorizers)
    calibrated = CalibratedClassifierCV(LinearSVC(), cv=2, ensemble=False)
    ours, theirs = models = tclf.TextClassifier(), make_pipeline(TfidfVectorizer(), calibrated)
    yield "TextClassifier.fit", *(partial(model.fit, texts, labels) for model in models)
    for method in "predict", "predict_proba":
        yield f"TextClassifier.{method}", *(partial(getattr(m, method), texts) for m in models)
    yield "TextClassifier.explain", partial(ours.explain, texts[0]), None
    path, pickled = scratch / "model.tclf", scratch / "model.pickle"
    yield (
        "TextClassifier.save",
        partial(ours.save, path),
        lambda: pickled.write_bytes(pickle.dumps(theirs)),
    )
    yield "tclf.load", partial(tclf.load, path), lambda: pickle.loads(pickled.read_bytes())


def command_cases(texts, labels, scratch):
    data, model = scratch / "data.csv", scratch / "command.tclf"
    pd.DataFrame({"text": texts, "label": labels}).to_csv(data, index=False)
    for arguments, script in [
        (["inspect", data], "data.label.value_counts(), data.text.duplicated().sum()"),
        (
            ["compare", data, "--schemes", "tfidf"],
            "cross_val_score(plain, data.text, data.label, n_jobs=-1)",
        ),
        (
            ["train", data, "-o", model],
            "pickle.dump(calibrated.fit(data.text, data.label), open(path, 'wb'))",
        ),
        (
            ["predict", model, data],
            "pandas.DataFrame(load().predict_proba(data.text).max(1)).to_csv(sys.stdout)",
        ),
        (
            ["evaluate", model, data],
            "print(classification_report(data.label, load().predict(data.text)))",
        ),
        (["explain", model], None),
    ]:
        theirs = script and partial(
            process, sys.executable, "-c", SCRIPT + script, data, scratch / "pickle"
        )
        yield f"tclf {arguments[0]}", partial(process, *TCLF, *arguments), theirs


def shuffled(path, size):
    with gzip.open(path) as file:
        rows = [json.loads(line) for line in file]
    # A rare class would stop scikit-learn's calibration, so the six largest are used.
    common = set(pd.Series([row["label"] for row in rows]).value_counts().index[:6])
    rows = [row for row in rows if row["label"] in common]
    picked = [rows[number] for number in np.random.default_rng(0).permutation(len(rows))[:size]]
    return [row["text"] for row in picked], [f"c{row['label']}" for row in picked]


def run(data, scratch, groups=(component_cases, format_cases, call_cases, command_cases)):
    rows = {}
    warnings.simplefilter("ignore")
    for kind, (name, size) in CORPORA.items():
        for factor in 1, 10:
            texts, labels = shuffled(data / name / "train.jsonl.gz", size * factor)
            for case, ours, theirs in (c for g in groups for c in g(texts, labels, scratch)):
                row = rows.setdefault(case, {"case": case})
                if (kind, factor) == ("small", 1):
                    ours()  # Loads the compiled code, as any later call finds it.
                seconds = row[kind, factor] = best_seconds(ours, budget=1)
                if theirs:
                    row[f"{kind} x{factor}"] = best_seconds(theirs, budget=1) / seconds
    for row in rows.values():
        times = {key: row.pop(key) for key in list(row) if isinstance(key, tuple)}
        row["seconds"] = times["large", 10]
        row["growth"] = max(times[kind, 10] / times[kind, 1] for kind in CORPORA)
    return list(rows.values())
