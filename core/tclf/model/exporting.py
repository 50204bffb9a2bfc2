"""Writing a model as a package that pip installs, and that needs no tclf."""

import hashlib
import inspect
import json
import keyword
import re
import shutil
import sys
import tempfile
from importlib.metadata import requires
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Any

from tclf import runtime
from tclf.base.errors import InputError
from tclf.base.registry import DISTRIBUTION
from tclf.model.model import Model
from tclf.model.providers import provenance
from tclf.model.saving import write_model
from tclf.runtime.checking import STEMMER, library_releases
from tclf.runtime.exported import ENCODER, MODEL_FILE, PLUGINS
from tclf.runtime.linear import LinearScorer

_LIBRARIES = ("numpy", "regex")
_TAKEN = {*_LIBRARIES, "tclf", "tclf_text", "stemmer", "pystemmer", "pip", "hatchling"}
_INSTEAD = "`tclf predict`, `tclf serve` and `tclf.load` can still run it."


def export(model: Model, folder: Path, name: str) -> str:
    """Returns the name to import. An earlier export of that name is replaced, and nothing else."""
    name, plugins = _package_name(name), _plugin_modules(model)
    _require_free(folder, name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".part", f".{name}.", folder.parent) as scratch:
        draft = Path(scratch, "new")
        _write_project(model, draft, name, plugins)
        folder.mkdir(exist_ok=True)
        if (folder / name).exists():
            shutil.move(folder / name, Path(scratch, "old"))
        for part in list(draft.iterdir()):
            shutil.move(part, folder / part.name)
    return name


def _write_project(model: Model, project: Path, name: str, plugins: set[str]) -> None:
    package = project / name
    for part in "base", "runtime", PLUGINS:
        (package / part).mkdir(parents=True)
        (package / part / "__init__.py").touch()
    for module in plugins:
        _copy_plugin(module, package / PLUGINS)
    (package / "base" / "errors.py").write_text(inspect.getsource(InputError), "utf-8")
    for source in Path(runtime.__file__).parent.glob("*.py"):
        shutil.copyfile(source, package / "runtime" / source.name)
    write_model(model, package / MODEL_FILE)
    requirements = _requirements(model)
    if model.meaning:
        (package / ENCODER).mkdir()
        requirements += model.meaning.encoder.export(package / ENCODER)
    fields = {
        "name": name,
        # Two models never share a version, so that pip cannot take one for the other.
        "version": "1+" + hashlib.sha256((package / MODEL_FILE).read_bytes()).hexdigest()[:8],
        "classes": len(model.classes),
        "requirements": json.dumps(requirements),
    }
    targets = {
        "pyproject.toml": project / "pyproject.toml",
        "README.md": project / "README.md",
        "init.py": package / "__init__.py",
    }
    for template, target in targets.items():
        text = files(__package__).joinpath("package", f"{template}.txt").read_text("utf-8")
        target.write_text(Template(text).substitute(fields), "utf-8")


def _copy_plugin(module: str, folder: Path) -> None:
    """Its source as it stands, so that the rules in it are written only once."""
    spec = find_spec(module)
    assert spec and spec.origin
    source = Path(spec.origin)
    code = source.read_text("utf-8")
    code = code.replace("\nimport tclf\n", "\nfrom ..runtime import standin as tclf\n")
    (folder / source.name).write_text(code, "utf-8")


def _requirements(model: Model) -> list[str]:
    wanted = [line for line in requires(DISTRIBUTION) or () if line.startswith(_LIBRARIES)]
    if any(view.finder.refines for view in model.views):
        wanted.append(f"{STEMMER}=={library_releases()[STEMMER]}")  # Others give other stems.
    return wanted


def _plugin_modules(model: Model) -> set[str]:
    """Those whose code runs when a text is scored. Only the bundled ones can be carried."""
    components: list[tuple[str, Any]] = []
    for view in model.views:
        components.append(("tokenizer", view.finder.tokenizer))
        for scorer in view.scorers:
            if not isinstance(scorer, LinearScorer):
                classifier = _classifier_name(model, scorer.fit.learners[0])
                raise InputError(
                    f"The classifier {classifier!r} cannot be exported: only linear and naive "
                    f"Bayes models can. {_INSTEAD}"
                )
            if not isinstance(scorer.local, str):
                components.append(("scheme", scorer.local))
    modules = set()
    for noun, component in components:
        stored = provenance(component, model.entries)
        if stored["provider"] != DISTRIBUTION:
            raise InputError(
                f"The {noun} {stored['component']!r} cannot be exported: every text needs its "
                f"code, which is in the plugin {stored['provider']}. {_INSTEAD}"
            )
        modules.add(stored["module"])
    return modules


def _classifier_name(model: Model, learner: Any) -> str:
    try:
        return provenance(learner, model.entries)["component"]
    except InputError:  # It is an estimator that no plugin registers.
        return type(learner).__name__


def _package_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_]+[A-Za-z0-9]+)*", name):
        raise InputError(
            f"{name!r} cannot name a package. Give --name letters, digits and underscores, "
            "starting with a letter, as in ticket_router."
        )
    name = name.replace("-", "_")
    if keyword.iskeyword(name) or name in sys.stdlib_module_names or name.lower() in _TAKEN:
        raise InputError(f"The name {name!r} is in use in Python. Give --name another.")
    return name


def _require_free(folder: Path, name: str) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give -o a folder.")
    is_earlier_export = (folder / name / "runtime" / "exported.py").is_file()
    if folder.exists() and any(folder.iterdir()) and not is_earlier_export:
        raise InputError(
            f"{folder} is not empty, and is not an earlier export of {name}. Give -o a new folder."
        )
