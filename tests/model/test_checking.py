"""A saved model notices when the code that reads its texts has changed."""

import pytest
import Stemmer

import tclf
from model.tickets import LABELS, NEW, TEXTS
from tclf.model import saving

PLUGIN = """
import tclf

class Capped(tclf.Weighting):
    def local_weights(self, tf, documents):
        return tf.clip(max=2)

@tclf.hookimpl
def tclf_weightings():
    return {"capped": Capped()}

@tclf.hookimpl
def tclf_tokenizers():
    return {"spaces": lambda text: text.lower().split()}
"""


@pytest.fixture
def edited(tmp_path):
    def load_after(old, new, **settings):
        (plugin := tmp_path / "mine.py").write_text(PLUGIN)
        model = tclf.TextClassifier(**settings, plugins=[plugin]).fit(TEXTS, LABELS)
        model.save(tmp_path / "m")
        plugin.write_text(PLUGIN.replace(old, new))
        return model, tclf.load(tmp_path / "m", [plugin])

    return load_after


@pytest.mark.parametrize(
    "new",
    ["text.split()", "text.lower().replace('order', 'purchase').split()", "1 / 0"],
    ids=["case", "one common word", "a fault"],
)
def test_an_edited_tokenizer_is_named(edited, new):
    with pytest.raises(tclf.InputError, match=r"tokenizer 'spaces'.*mine\.py has been edited"):
        edited("text.lower().split()", new, tokenizer="spaces")


@pytest.mark.parametrize("classifier", ["linear-svm", "knn"])
def test_an_edited_local_factor_is_named(edited, classifier):
    with pytest.raises(tclf.InputError, match=r"scheme 'capped'.*mine\.py has been edited"):
        edited("max=2", "max=3", scheme="capped", classifier=classifier)


def test_an_edit_that_changes_nothing_is_only_remarked_on(edited, caplog):
    edited("", "", tokenizer="spaces")
    assert "edited" not in caplog.text
    model, loaded = edited("import tclf", "import tclf  # A remark.", tokenizer="spaces")
    assert "mine.py has been edited" in caplog.text
    assert (loaded.predict_proba(NEW) == model.predict_proba(NEW)).all()


def test_an_upgraded_stemmer_is_named(tmp_path, monkeypatch):
    """PyStemmer 3 gave the name `dutch` to another algorithm, and `dutch_porter` to the old one."""
    if "dutch_porter" not in Stemmer.algorithms():
        pytest.skip("needs PyStemmer 3")
    texts = ["de betalingen zijn mislukt", "mijn bestellingen werden geleverd"] * 5
    with monkeypatch.context() as earlier:
        stemmer = Stemmer.Stemmer
        earlier.setattr(Stemmer, "Stemmer", lambda *_, **__: stemmer("dutch_porter"))
        earlier.setattr(saving, "library_releases", lambda: {"PyStemmer": "2.2.0.3"})
        model = tclf.TextClassifier(tokenizer="stem:language=dutch").fit(texts, [0, 1] * 5)
        model.save(tmp_path / "m")
    with pytest.raises(tclf.InputError, match=r"tokenizer 'stem'.*Install PyStemmer==2\.2\.0\.3"):
        tclf.load(tmp_path / "m")
