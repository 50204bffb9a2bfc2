"""`tclf export`. The packages are imported from their folders; a benchmark installs one."""

import importlib
import json
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

import tclf
from model.tickets import LABELS, NEW, TAGS, TEXTS
from runtime.odd_texts import odd_texts
from tclf.base.registry import installed
from tclf.model.exporting import export
from tclf.model.storage import read_model

PROBES = NEW[:50] + odd_texts(300, seed=2)
OWN_FORMULA = [
    name
    for name, entry in installed().entries["weightings"].items()
    if entry.provider.name == "tclf-text" and not isinstance(entry.prototype.local_rule(), str)
]
PLUGIN = """
import tclf

class Rare(tclf.Weighting):
    def term_weights(self, stats):
        return 1 / stats.df

class Capped(tclf.Weighting):
    def local_weights(self, tf, documents):
        return tf.clip(max=2)

@tclf.hookimpl
def tclf_weightings():
    return {"rare": Rare(), "capped": Capped()}

@tclf.hookimpl
def tclf_tokenizers():
    return {"spaces": lambda text: text.split()}
"""


@pytest.fixture
def exported(tmp_path, monkeypatch):
    def run(model):
        export(model, tmp_path / "package", "router")
        monkeypatch.syspath_prepend(tmp_path / "package")
        return importlib.import_module("router")

    yield run
    for name in [name for name in sys.modules if name.partition(".")[0] == "router"]:
        del sys.modules[name]


def trained(labels=LABELS, **settings):
    return tclf.TextClassifier(**settings).fit(TEXTS, labels)


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        ({"auto": True}, LABELS),
        ({"classifier": "multinomial-nb", "tokenizer": "sklearn", "stop_words": ["My"]}, LABELS),
        ({"tokenizer": "stem:language=french", "ngrams": (1, 2)}, TAGS),
        ({"scheme": "bm25:k1=3", "tokenizer": "whitespace"}, [len(text) % 2 for text in TEXTS]),
        *(({"scheme": name}, LABELS) for name in OWN_FORMULA),
    ],
    ids=["auto", "bayes", "multi-label", "parameters", *OWN_FORMULA],
)
def test_a_package_answers_as_the_commands_do(settings, labels, exported, cli, tmp_path):
    trained(labels, **settings).save(path := tmp_path / "m")
    package = exported(read_model(path))
    data = tmp_path / "texts.jsonl"
    data.write_text("".join(json.dumps({"text": text}) + "\n" for text in PROBES))
    printed = cli("predict", path, data, "--format", "json", "--top-k", 2, "--explain").out
    assert package.predict(PROBES, top_k=2, explain=True) == json.loads(printed)
    printed = cli("explain", path, NEW[0], "--format", "json").out
    assert package.explain(NEW[0]) == json.loads(printed)


def test_a_package_keeps_the_threshold_and_checks_its_input(exported):
    model = trained().model_
    package = exported(replace(model, decision=replace(model.decision, min_probability=0.6)))
    answers = package.predict(NEW)
    assert {(a["label"] is None, a["probability"] < 0.6) for a in answers} == {
        (True, True),
        (False, False),
    }
    assert all(answer["label"] for answer in package.predict(NEW, min_probability=0))
    assert package.predict([None, float("nan"), "\ud83d"]) == package.predict(["", "", "?"])
    assert package.predict([]) == []
    with pytest.raises(TypeError, match="list or a column"):
        package.predict("one text")


def test_a_package_whose_model_is_cut_short_says_so(tmp_path):
    export(trained().model_, tmp_path, "router")
    file = tmp_path / "router" / "model.tclf"
    file.write_bytes(file.read_bytes()[:-100])
    code = "try: import router\nexcept ValueError as error: print(error)"
    assert b"cut short" in subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)


def test_a_version_1_model_is_exported_with_its_answers(exported):
    folder = Path(__file__).parents[1] / "model" / "version1"
    expected = json.loads((folder / "answers.json").read_text())
    answers = exported(read_model(folder / "blend.tclf")).predict(expected["texts"])
    best = [max(row) for row in expected["blend"]]
    assert [answer["probability"] for answer in answers] == pytest.approx(best, abs=2e-6)


def test_the_wheel_runs_without_tclf_or_any_large_library(cli, tmp_path):
    trained(tokenizer="stem").save(tmp_path / "m")
    (tmp_path / ".gitignore").write_text("*.tclf\n")
    project = tmp_path / "out"
    assert cli("export", tmp_path / "m", "-o", project, "--name", "my-router").code == 0
    needs = tomllib.loads((project / "pyproject.toml").read_text())["project"]["dependencies"]
    assert [need[:5] for need in needs] == ["numpy", "regex", "PySte"]
    [wheel] = WheelBuilder(str(project)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    code = (
        "import sys, my_router\n"
        "print(my_router.predict(['my passwords'])[0]['label'])\n"
        "print({'tclf', 'tclf_plugins', 'scipy', 'numba', 'pluggy'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path / "site")
    assert printed.split() == [b"account", b"set()"]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"classifier": "knn"}, "classifier 'knn'"),
        ({"tokenizer": "spaces"}, "tokenizer 'spaces'"),
        ({"scheme": "capped"}, "scheme 'capped'"),
    ],
)
def test_what_needs_tclf_is_refused_by_name(settings, named, tmp_path):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    model = trained(**settings, plugins=[plugin]).model_
    with pytest.raises(tclf.InputError, match=f"{named} cannot be exported"):
        export(model, tmp_path / "out", "router")
    assert not (tmp_path / "out").exists()


def test_a_plugins_global_weights_need_no_plugin(exported, tmp_path):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    model = trained(scheme="rare", plugins=[plugin])
    answers = exported(model.model_).predict(NEW)
    assert [answer["label"] for answer in answers] == list(model.predict(NEW))


def test_only_an_earlier_export_is_replaced(tmp_path):
    model, folder = trained().model_, tmp_path / "out"
    export(model, folder, "router")
    (folder / "notes.txt").write_text("mine")
    export(trained(TAGS).model_, folder, "router")
    assert read_model(folder / "router" / "model.tclf").multilabel
    assert (folder / "notes.txt").read_text() == "mine"
    with pytest.raises(tclf.InputError, match="not empty"):
        export(model, tmp_path, "router")
    for name in "json", "numpy", "class", "2go", "../up":
        with pytest.raises(tclf.InputError, match="--name"):
            export(model, tmp_path / "other", name)
    assert list(tmp_path.iterdir()) == [folder]
