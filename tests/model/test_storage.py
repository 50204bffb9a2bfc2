import io
import json
import subprocess
import sys
import zipfile
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import tclf
from model.tickets import LABELS, NEW, ODD, TAGS, TEXTS
from tclf import TextClassifier
from tclf.base.registry import installed
from tclf.report.model_facts import facts_table
from tclf.report.tables import render

NAMES = installed().entries
PROBES = NEW[:8] + ODD
EDITS = 3
VERSION_1 = Path(__file__).parent / "version1"


def assert_survives(settings, folder, labels=LABELS):
    model = TextClassifier(**settings).fit(TEXTS, labels)
    model.save(folder / "m")
    loaded = tclf.load(folder / "m")
    scores = model.decision_function(PROBES)
    assert (loaded.decision_function(PROBES) == scores).all()
    assert (loaded.predict_proba(PROBES) == model.predict_proba(PROBES)).all()
    assert list(loaded.predict(PROBES)) == list(model.predict(PROBES))
    alone = np.concatenate([loaded.decision_function([text]) for text in PROBES])
    assert (alone == scores).all()
    loaded.save(folder / "again")
    return (folder / "m").read_bytes(), (folder / "again").read_bytes()


@pytest.mark.parametrize(
    "settings",
    [
        *({"scheme": name} for name in NAMES["weightings"]),
        *({"tokenizer": name, "stop_words": ["the"]} for name in NAMES["tokenizers"]),
        *({"classifier": name, "features": 150} for name in NAMES["classifiers"]),
        {"classifier": "knn", "scheme": "tf-rf", "pooling": "per-class", "features": 50},
        {"classifier": "knn", "scheme": "bm25", "features": 50, "norm": "none"},
        {"auto": True},
    ],
    ids=lambda settings: "-".join(map(str, settings.values())),
)
def test_a_reloaded_model_scores_exactly_as_before_alone_or_in_a_batch(settings, tmp_path):
    assert_survives(settings, tmp_path)


@pytest.mark.parametrize("classifier", ["linear-svm", "multinomial-nb", "knn"])
def test_multi_label_models_reload(classifier, tmp_path):
    first, again = assert_survives({"classifier": classifier}, tmp_path, TAGS)
    assert first == again


@pytest.mark.parametrize(
    "settings",
    [
        {"ngrams": "1-2"},
        {"auto": True},
        {"classifier": SVC()},
        {"classifier": RandomForestClassifier(3)},
    ],
    ids=["linear", "auto", "svc", "forest"],
)
def test_the_same_inputs_give_the_same_bytes(settings, tmp_path):
    first, _ = assert_survives(settings | {"jobs": 1}, tmp_path)
    TextClassifier(**settings, jobs=2).fit(TEXTS, LABELS).save(tmp_path / "m")
    assert (tmp_path / "m").read_bytes() == first


def test_a_large_batch_in_threads_scores_as_a_small_one():
    model = TextClassifier(scheme="bm25", ngrams="1-2", jobs=2).fit(TEXTS, LABELS)
    assert (model.predict_proba(NEW * 60) == np.tile(model.predict_proba(NEW), (60, 1))).all()


def test_linear_models_predict_without_scikit_learn(tmp_path):
    for name, classifier in {
        "a": "linear-svm",
        "b": "complement-nb",
        "c": RidgeClassifier(),
    }.items():
        TextClassifier(classifier=classifier).fit(TEXTS, LABELS).save(tmp_path / name)
    code = (
        "import sys, tclf\n"
        "print(*(tclf.load(name).predict(['my password'])[0] for name in 'abc'))\n"
        "print({'sklearn', 'skops', 'pandas'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == "account account account\nset()\n"


def test_terms_that_affect_no_score_are_not_kept(tmp_path):
    TextClassifier(features=20).fit(TEXTS, LABELS).save(tmp_path / "m")
    with np.load(tmp_path / "m") as arrays:
        terms = json.loads(arrays["model.json"])["views"][0]["terms"]
        assert arrays[terms].tobytes().count(0xFF) == 20


@pytest.mark.parametrize("name", ["linear", "multilabel", "blend", "knn"])
def test_version_1_files_still_open(name):
    """The files, and the answers that they gave when saved, are never regenerated."""
    model = tclf.load(VERSION_1 / f"{name}.tclf")
    expected = json.loads((VERSION_1 / "answers.json").read_text())
    np.testing.assert_allclose(model.predict_proba(expected["texts"]), expected[name], atol=1e-6)


@pytest.mark.parametrize("name", ["linear", "multilabel", "blend", "knn", "encoder"])
def test_version_2_files_still_open(name):
    """These are never regenerated either."""
    folder = VERSION_1.with_name("version2")
    model = tclf.load(folder / f"{name}.tclf", [folder / "checksums.py"])
    saved = json.loads((folder / "answers.json").read_text())
    texts, expected = saved["texts"], saved[name]
    np.testing.assert_allclose(model.predict_proba(texts), expected["probabilities"], atol=1e-5)
    assert [answer["label"] for answer in model.model_.records(texts)] == expected["labels"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "m"
    TextClassifier(features=30).fit(TEXTS, LABELS).save(path)
    return path


def rewritten(source, target, change, compression=zipfile.ZIP_STORED):
    with np.load(source) as old:
        manifest = json.loads(old["model.json"])
        arrays = {f"{name}.npy": old[name] for name in old.files[1:]}
    change(manifest, arrays)
    with zipfile.ZipFile(target, "w", compression) as new:
        new.writestr("model.json", json.dumps(manifest))
        for name, array in arrays.items():
            np.save(buffer := io.BytesIO(), array)
            new.writestr(name, buffer.getvalue())
    return target


def scorer(manifest):
    return manifest["views"][0]["scorers"][0]


def with_array(key, change):
    def edit(manifest, arrays):
        name = scorer(manifest)[key]["codes"]
        arrays[name] = change(arrays[name])

    return edit


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m, a: m.update(version=3), "version 3, from a newer tclf"),
        (lambda m, a: m.update(format="other"), "another format"),
        (lambda m, a: m.pop("views"), "missing or malformed"),
        (lambda m, a: m["classes"].pop(), "wrong shape"),
        (lambda m, a: m["calibration"].update(scale=-1), "calibration"),
        (lambda m, a: m["about"]["estimate"]["metrics"].update(accuracy=np.nan), "holds NaN"),
        (with_array("values", lambda table: table[:-1]), "wrong shape"),
        (with_array("norms", lambda table: np.hstack([table, table])), "wrong shape"),
        (with_array("values", lambda table: table * np.nan), "NaN"),
        (with_array("values", lambda table: table.astype(object)), "damaged"),
        (
            lambda m, a: m["views"][0]["tokenizer"].update(component="gone", provider="tclf-gone"),
            "needs the tokenizer 'gone', from the plugin tclf-gone. Install it",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(saved, tmp_path, change, message):
    with pytest.raises(tclf.InputError, match=message):
        tclf.load(rewritten(saved, tmp_path / "m", change))


def test_class_weights_that_are_no_array_are_refused(tmp_path):
    source = VERSION_1.with_name("version2") / "knn.tclf"
    with pytest.raises(tclf.InputError, match="damaged"):
        tclf.load(rewritten(source, tmp_path / "m", lambda m, a: scorer(m).update(class_weights=0)))


def paths_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 1)):
            yield from paths_in(value[key], (*path, key))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("version", [1, 2])
def test_any_edit_by_hand_ends_in_an_answer_or_a_short_message(saved, tmp_path, version):
    source, random = saved if version == 2 else VERSION_1 / "linear.tclf", np.random.default_rng(0)
    values = [None, -1, 0, 1e300, 10**30, 1.5, "x" * 500, "0.npy", [], [[]], {}, {"a": 1}, True]
    with np.load(source) as arrays:
        paths = list(paths_in(json.loads(arrays["model.json"])))[1:]
    for *parents, key in paths:
        for value in map(values.__getitem__, random.choice(len(values), EDITS, replace=False)):

            def change(manifest, arrays, parents=parents, key=key, value=value):
                reduce(getitem, parents, manifest)[key] = value

            try:
                loaded = tclf.load(rewritten(source, tmp_path / "m", change))
            except tclf.InputError as error:
                assert len(str(error)) < 400
                continue
            loaded.predict(PROBES), loaded.top_terms(), loaded.explain(NEW[0])
            json.dumps(loaded.model_.records(PROBES), allow_nan=False)
            render(facts_table(loaded.model_, 1), "markdown")


def test_a_compressed_version_1_file_is_not_unpacked(tmp_path):
    saved = VERSION_1 / "linear.tclf"
    assert tclf.load(rewritten(saved, tmp_path / "plain", lambda m, a: None)).classes_.size == 6
    with pytest.raises(tclf.InputError, match="repacked"):
        tclf.load(rewritten(saved, tmp_path / "m", lambda m, a: None, zipfile.ZIP_DEFLATED))


def test_truncated_and_foreign_files_are_named_as_such(saved, tmp_path):
    whole = saved.read_bytes()
    cases = [(whole[:size], "truncated") for size in (10, 100, len(whole) // 2, len(whole) - 5)]
    for content, message in [*cases, (b"", "not a tclf model"), (b"a,b\n", "not a tclf model")]:
        (tmp_path / "m").write_bytes(content)
        with pytest.raises(tclf.InputError, match=message):
            tclf.load(tmp_path / "m")


def test_a_changed_byte_is_refused_or_changes_nothing(saved, tmp_path):
    whole, expected, refused = saved.read_bytes(), tclf.load(saved).predict_proba(PROBES), 0
    for place in np.random.default_rng(0).integers(len(whole), size=150):
        damaged = bytearray(whole)
        damaged[place] ^= 0x10
        (tmp_path / "m").write_bytes(damaged)
        try:
            assert (tclf.load(tmp_path / "m").predict_proba(PROBES) == expected).all()
        except tclf.InputError:
            refused += 1
    assert refused > 100


def test_only_a_model_is_written_over(saved, tmp_path):
    (tmp_path / "data.csv").write_text("text,label\n")
    with pytest.raises(tclf.InputError, match="not a tclf model"):
        tclf.load(saved).save(tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == "text,label\n"


@pytest.mark.parametrize(
    "settings",
    [
        {"tokenizer": lambda text: text.split()},
        {"classifier": make_pipeline(FunctionTransformer(abs), SVC())},
    ],
    ids=["function", "function in an estimator"],
)
def test_code_is_never_saved(settings, tmp_path):
    model = TextClassifier(**settings).fit(TEXTS, LABELS)
    with pytest.raises(tclf.InputError, match="cannot"):
        model.save(tmp_path / "m")
    assert not list(tmp_path.iterdir())
