"""The folder of `--out`. Only files that tclf wrote, and nobody has changed, are ever replaced."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from tclf.base.errors import InputError
from tclf.base.files import atomic_write
from tclf.workflows.repeating import COPIED_PLUGINS
from tclf.workflows.results import Results
from tclf.workflows.results_file import FORMAT_VERSION, SPLIT_FACTS

_NAMES = re.compile(
    r"results\.(json|csv)|tables\.(md|tex)|report\.(html|tex)|predictions(-\d+)?\.csv(\.gz)?"
    r"|(study-\w+-)?(intervals|features|thresholds|ranks|costs|curves|parameter-\w+)(-\d+)?"
    r"\.(pdf|png)"
    rf"|rerun\.toml|{COPIED_PLUGINS}/.*\.py",
    re.IGNORECASE,
)
_LEDGER = ".tclf/files.json"
"""For each file, the hashes that it may have if it is still as tclf left it."""


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keeps other runs out of the folder, where they would publish each other's results."""
    from filelock import FileLock, Timeout

    _claim(folder)
    # One lock for each folder in this process, which the thread that holds it may take again.
    lock = FileLock(folder.resolve() / ".tclf/lock", blocking=False, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is writing to {folder}. Wait for it, or give --out another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _claim(folder: Path) -> None:
    """Creates the folder, or refuses before any work is done if it holds a file in our way."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    if folder.exists():
        _refuse(folder, _survey(folder)[1])
    (folder / _LEDGER).parent.mkdir(parents=True, exist_ok=True)


def write(comparison: Results, folder: Path) -> None:
    with claimed(folder):
        _replace_files(comparison, folder)


def _replace_files(comparison: Results, folder: Path) -> None:
    drafts = folder / ".tclf/drafts"
    shutil.rmtree(drafts, ignore_errors=True)
    drafts.mkdir()
    try:
        for name, content in _contents(comparison, folder):
            (drafts / name).parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(drafts / name) as file:
                if isinstance(content, bytes):
                    file.write(content)
                else:
                    content(file)
        new = {name: _digest(drafts / name) for name in _file_names(drafts)}
        old, foreign = _survey(folder)
        _refuse(folder, new.keys() & foreign)
        # Both versions are on record while files are swapped, so a kill orphans none of them.
        _record(folder, old, new)
        for name in old.keys() - new.keys():
            (folder / name).unlink()
        for name in new:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (drafts / name).replace(folder / name)
        _record(folder, new)
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _contents(
    comparison: Results, folder: Path
) -> Iterator[tuple[str, bytes | Callable[[BinaryIO], None]]]:
    from tclf.report import figures, layout, manuscript, page, predictions, rerun
    from tclf.report.formats import render_comparison, to_json

    yield "results.json", f"{to_json(_results(comparison))}\n".encode()
    yield from rerun.rerun_files(comparison, folder)
    for name, format in [
        ("results.csv", "csv"),
        ("tables.md", "markdown"),
        ("tables.tex", "latex"),
    ]:
        yield name, f"{render_comparison(comparison, format)}\n".encode()
    for result, suffix in layout.corpus_suffixes(comparison).items():
        if result.dataset is None:
            continue
        packed = predictions.is_large(result)
        name = f"predictions{suffix}.csv.gz" if packed else f"predictions{suffix}.csv"
        yield name, partial(predictions.write_predictions, result, packed)
    pictures = figures.draw(comparison)
    for picture in pictures:
        yield f"{picture.name}.png", picture.png
        yield f"{picture.name}.pdf", picture.pdf
    yield "report.tex", manuscript.render_manuscript(comparison, pictures).encode()
    yield "report.html", page.render_page(comparison, pictures).encode()


def _results(comparison: Results) -> dict[str, Any]:
    from tclf.report.formats import document

    content = document(comparison)
    for record, result in zip(content["corpora"], comparison.corpora, strict=True):
        record |= result.provenance
        record |= {name: getattr(result, name) for name in SPLIT_FACTS}
    for record, row in zip(content["results"], comparison.rows, strict=True):
        record["fold_scores"] = row.fold_scores
    return {
        "format_version": FORMAT_VERSION,
        "settings": comparison.rerun,
        "versions": comparison.versions,
        "code": comparison.code,
        **content,
        "studies": {name: _results(study) for name, study in comparison.studies.items()},
    }


def _file_names(folder: Path) -> list[str]:
    """Of what lies where tclf writes, with the folder of plugins spelled out."""
    paths = [*folder.iterdir(), *(folder / COPIED_PLUGINS).rglob("*.py")]
    return [path.relative_to(folder).as_posix() for path in paths if path.name != COPIED_PLUGINS]


def _survey(folder: Path) -> tuple[dict[str, str], list[str]]:
    """Of the files with names that we use: ours, with their hashes, and the rest."""
    try:
        ledger = dict(json.loads((folder / _LEDGER).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        ledger = {}
    ours, foreign = {}, []
    for name in filter(_NAMES.fullmatch, _file_names(folder)):
        path = folder / name
        listed = name in ledger and path.is_file() and not path.is_symlink()
        if listed and (digest := _digest(path)) in ledger[name]:
            ours[name] = digest
        else:
            foreign.append(name)
    return ours, foreign


def _refuse(folder: Path, names: Iterable[str]) -> None:
    if names := sorted(names):
        raise InputError(
            f"{folder} holds {', '.join(names)}, which tclf did not write or which changed since. "
            f"Move {'them' if len(names) > 1 else 'it'}, or give --out another folder."
        )


def _record(folder: Path, *versions: dict[str, str]) -> None:
    ledger: dict[str, list[str]] = {}
    for version in versions:
        for name, digest in version.items():
            ledger.setdefault(name, []).append(digest)
    with atomic_write(folder / _LEDGER) as file:
        file.write(json.dumps(ledger).encode())


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
