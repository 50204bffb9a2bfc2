"""The core holds no scheme and imports no plugin; plugins use only the public API."""

import ast
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import tclf

ROOT = Path(__file__).parents[1]
CORE = sorted((ROOT / "core").rglob("*.py"))
BUNDLED = sorted((ROOT / "plugins" / "tclf_plugins").rglob("*.py"))
FORMULAS = {"term_weights", "learn_weights", "local_weights", "term_scores", "weighted_scores"}


def nodes(path):
    return list(ast.walk(ast.parse(path.read_bytes())))


def dotted_names(path):
    """What a file imports, and the attributes that it takes from `tclf`."""
    for node in nodes(path):
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            case ast.Attribute(value=ast.Name(id="tclf")):
                yield f"tclf.{node.attr}"


def private_names(path):
    public = {"tclf", *(f"tclf.{name}" for name in tclf.__all__)}
    return {name for name in dotted_names(path) if name.split(".")[0] == "tclf"} - public


def test_the_core_imports_no_plugin():
    assert CORE
    assert [path.name for path in CORE if "tclf_plugins" in path.read_text("utf-8")] == []


def test_only_the_base_classes_define_formulas_in_the_core():
    owners = {
        node.name
        for path in CORE
        for node in nodes(path)
        if isinstance(node, ast.ClassDef)
        and (
            any(getattr(member, "name", "") in FORMULAS for member in node.body)
            or any(ast.unparse(base).endswith("Weighting") for base in node.bases)
        )
    }
    assert owners == {"Scheme", "Selector"}


def test_plugins_use_only_the_public_api():
    paths = [*BUNDLED, ROOT / "plugins" / "tclf-cred" / "tclf_cred.py"]
    paths += (ROOT / "plugins" / "tclf-encoders" / "tclf_encoders").glob("*.py")
    assert {path.name: private_names(path) for path in paths if private_names(path)} == {}


@pytest.mark.parametrize(
    "source",
    [
        "import tclf.features.specs",
        "from tclf.features.specs import create",
        "tclf.base.registry.installed()",
    ],
)
def test_a_private_name_would_be_noticed(source, tmp_path):
    (tmp_path / "plugin.py").write_text(source)
    assert private_names(tmp_path / "plugin.py")


def test_each_plugin_module_has_an_entry_point():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    modules = {
        ".".join(path.relative_to(ROOT / "plugins").with_suffix("").parts).removesuffix(".__init__")
        for path in BUNDLED
        if "@tclf.hookimpl" in path.read_text("utf-8")
    }
    groups = project["entry-points"]
    assert modules == {*groups["tclf"].values(), *groups["tclf.readers"].values()}


def test_loading_the_plugins_imports_no_slow_library():
    code = "import tclf.base.registry as r; assert not r.installed().failures; "
    code += "import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "tclf_plugins.lan2009" in loaded
    assert not {"sklearn", "scipy.stats", "pandas", "matplotlib", "joblib"} & set(loaded)


def test_a_plain_comparison_imports_no_slow_library():
    code = "import sys, tclf; tclf.compare(tclf.read('sample'), schemes='tf'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    slow = {"sklearn", "scipy.stats", "scipy.optimize", "pandas", "matplotlib", "joblib"}
    assert "tclf.kernels.descent" in loaded and not slow & set(loaded)


def type_names(path):
    """Its classes, and its aliases such as `Work = Iterator[...]`."""
    for node in ast.parse(path.read_bytes()).body:
        match node:
            case ast.ClassDef(name=name):
                yield name.lstrip("_")
            case ast.Assign(targets=[ast.Name(id=name)]) if re.match("_?[A-Z][a-z]", name):
                yield name.lstrip("_")


def test_no_name_stands_for_two_types():
    # An exported package's stand-in for `tclf` has the names of what it stands in for.
    names = [name for path in CORE if path.name != "standin.py" for name in type_names(path)]
    assert {"Setup", "Work"} <= set(names)
    assert {name for name in names if names.count(name) > 1} == set()
