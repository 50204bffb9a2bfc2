import pickle
from types import SimpleNamespace

import cloudpickle
import pytest

import tclf
from tclf.base import registry
from tclf.base.registry import Registry

HOOK = "import tclf\n@tclf.hookimpl\ndef tclf_{kind}():\n    {body}\n"


def hook(body, kind="weightings"):
    return HOOK.format(kind=kind, body=body)


@pytest.fixture
def load(tmp_path):
    def run(*sources):
        files = [tmp_path / f"plugin{number}.py" for number in range(len(sources))]
        for file, source in zip(files, sources, strict=True):
            file.write_text(source)
        return Registry(files)

    return run


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(3)", "sys.exit(3)"),
        ("", "provides nothing"),
        (hook("return {}", kind="weighting"), "unknown hook 'tclf_weighting'"),
        (hook("return {}").replace("()", "(stats)"), "the hooks are"),
        (hook("return {}").replace("@tclf.hookimpl", ""), "needs @tclf.hookimpl"),
        (hook("raise KeyError('oops')"), "KeyError: 'oops'"),
        (hook("pass"), "must return a dict, not NoneType"),
        (hook("return [tclf.Weighting()]"), "must return a dict, not list"),
        (hook("return {'x': tclf.Weighting}"), "give an instance"),
        (hook("return {'x': len}"), "must be a tclf.Weighting"),
        (hook("return {'x': tclf.Weighting()}", "selectors"), "must be a tclf.Selector"),
        (hook("return {'x': 3}", "tokenizers"), "must be a function"),
        (hook("return {'x': len}", "classifiers"), "must be a scikit-learn classifier"),
        (hook("return {'a:b': tclf.Weighting()}"), "without spaces"),
        (hook("return {'all': tclf.Weighting()}"), "reserved"),
    ],
)
def test_a_faulty_plugin_is_named_once_and_spares_the_rest(load, caplog, source, cause):
    found = load(source, hook("return {'sound': tclf.Weighting()}"))
    [(provider, reason)] = found.failures
    assert provider.name.endswith("plugin0.py") and cause in reason
    assert caplog.text.count(reason) == 1
    assert {"sound", "tfidf"} <= found.entries["weightings"].keys()


def test_a_clash_names_both_providers_and_replaces_nothing(load, caplog):
    found = load(hook("return {'tfidf': tclf.Weighting(), 'mine': tclf.Weighting()}"))
    assert found.entries["weightings"]["tfidf"].provider.name == "tclf-text"
    assert "mine" in found.entries["weightings"]
    assert "plugin0.py" in caplog.text and "tclf-text (tclf_plugins.salton1975)" in caplog.text


def test_bundled_names_win_whatever_order_distributions_are_found_in(monkeypatch):
    offer = tclf.hookimpl(lambda: {"tfidf": tclf.Weighting()})
    outsider = SimpleNamespace(
        dist=SimpleNamespace(name="a-plugin", version="1.0"),
        value="a_plugin",
        load=lambda: type("Plugin", (), {"tclf_weightings": staticmethod(offer)}),
    )
    points = [outsider, *registry.entry_points(group="tclf")]
    monkeypatch.setattr(registry, "entry_points", lambda group: points)
    [(provider, reason)] = Registry().failures
    assert provider.name == "a-plugin" and "already provided by tclf-text" in reason


def test_a_plugin_can_build_on_those_before_it(load):
    found = load(
        hook("return {'first': tclf.create('weightings', 'tf-igm:lam=5')}"),
        hook("return {'second': tclf.create('weightings', 'first:local=log')}"),
    )
    second = found.entries["weightings"]["second"].prototype
    assert (second.lam, second.local) == (5, "log")
    with pytest.raises(tclf.InputError):
        tclf.create("weightings", "first")


def test_a_file_given_twice_is_loaded_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(hook("return {'mine': tclf.Weighting()}"))
    assert Registry(["mine.py", tmp_path / "mine.py"]).failures == []


def test_a_missing_file_is_bad_input(tmp_path):
    with pytest.raises(tclf.InputError, match=r"absent\.py does not exist"):
        Registry([tmp_path / "absent.py"])


def test_what_a_plugin_prints_stays_off_standard_output(load, capsys):
    load("print('hello')\n" + hook("return {'mine': tclf.Weighting()}"))
    assert tuple(capsys.readouterr()) == ("", "hello\n")


def test_a_class_from_a_loose_file_travels_by_value_with_its_annotations(load):
    source = "from __future__ import annotations\n" + hook("return {'mine': Mine(lam=-1)}")
    source += "class Mine(tclf.Weighting):\n    lam: tclf.Positive = 1\n    other: Unknown = 2\n"
    copy = pickle.loads(cloudpickle.dumps(load(source).entries["weightings"]["mine"].prototype))
    with pytest.raises(tclf.InputError, match="lam must be a number above 0"):
        copy.check_params()
