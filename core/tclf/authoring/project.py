"""Writing a new plugin project from the files in `template`."""

import re
import shutil
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template

from tclf.base.errors import InputError
from tclf.base.registry import DISTRIBUTION, GROUPS, installed

_FILES = {
    "pyproject.toml": "pyproject.toml.txt",
    "$module.py": "scheme.py.txt",
    "tests/test_$module.py": "test_scheme.py.txt",
    "README.md": "README.md.txt",
}


def write_project(name: str) -> list[Path]:
    """Make the folder `name`, holding a scheme of that name. Returns the files written."""
    fields, folder = _fields(name), Path(name)
    try:
        folder.mkdir()
    except FileExistsError:
        raise InputError(f"{name} already exists. Choose another name, or move it.") from None
    paths = [folder / Template(target).substitute(fields) for target in _FILES]
    try:
        for path, source in zip(paths, _FILES.values(), strict=True):
            template = files(__package__).joinpath("template", source).read_text("utf-8")
            path.parent.mkdir(exist_ok=True)
            path.write_text(Template(template).substitute(fields), "utf-8")
    except BaseException:
        shutil.rmtree(folder)
        raise
    return paths


def _fields(name: str) -> dict[str, str]:
    if len(name) > 60 or not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise InputError(
            f"{name!r} cannot name a plugin. Use up to 60 letters, digits and single dashes, "
            "starting with a letter, as in my-scheme."
        )
    if taken := installed().entries["weightings"].get(name):
        raise InputError(f"The scheme {name!r} is already provided by {taken.provider}.")
    words = re.split("[-_]", re.sub("^tclf[-_]", "", name.lower()))
    distribution, module = "-".join(["tclf", *words]), "_".join(["tclf", *words])
    # Installing a project under a name in use would replace the files of the one that has it.
    if name in GROUPS or distribution == DISTRIBUTION or find_spec(module):
        raise InputError(f"The name {name!r} is in use. Choose another.")
    return {"name": name, "distribution": distribution, "module": module}
