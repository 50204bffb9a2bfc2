"""From a file, a folder, standard input or a corpus name to texts and labels."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError
from tclf.corpus import named
from tclf.corpus.collecting import collect, joined
from tclf.corpus.columns import choose_text, find, listed
from tclf.corpus.corpus import Corpus
from tclf.corpus.formats.dialect import DELIMITERS
from tclf.corpus.sources import open_table, shown
from tclf.corpus.table import Column, Request, Table
from tclf.corpus.texts import Texts

log = logging.getLogger("tclf")
Source = str | os.PathLike[str]
_SAMPLE = Path(__file__).parent / "sample" / "tickets.csv"
_SAMPLE_NOTE = "This is a bundled sample of support tickets, model-written and model-labelled."
_GENERIC = re.compile(r"all|train(ing)?|test|dev|val(id(ation)?)?|data(set)?", re.IGNORECASE)
_EXTENSIONS = re.compile(r"(?<=.)(\.[a-z][a-z\d]{1,6})?(\.(gz|bz2|xz|zip))?$", re.IGNORECASE)


def read(
    source: Source | Sequence[Source],
    *,
    text: str | Sequence[str] | None = None,
    label: str | None = None,
    label_separator: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    keep: Sequence[str] = (),
) -> Corpus:
    """Read labelled texts from a file or folder, "-" for standard input, or a corpus name.

    The format, encoding, delimiter and columns are found unless given. Several `text` columns
    are joined. The columns in `keep` come back as strings in `Corpus.columns`; "all" keeps
    every other column. A list of sources with one layout is read as one corpus.
    """
    sources = list(map(_located, source if isinstance(source, list | tuple) else [source]))
    if not sources:
        raise InputError("Give at least one file to read.")
    source, keep = sources[0], listed(keep)
    request = Request(text, label, keep, None, sheet, encoding, delimiter)
    with ExitStack() as stack:

        def tables() -> Iterator[Table]:
            for source in sources:
                stack.close()
                yield stack.enter_context(_open(source, request))

        corpus = collect(_name(source), tables(), request, label_separator)
    options = {"text": text, "label": label, "label_separator": label_separator, "keep": keep}
    options |= {"sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    corpus.origin = {"source": sources if len(sources) > 1 else source}
    corpus.origin |= {key: value for key, value in options.items() if value}
    classes = len(corpus.labels.names)
    log.info(
        f"Read {len(corpus):,} texts in {classes:,} class{'es' * (classes != 1)}"
        f"{', multi-label,' * corpus.labels.multilabel} from {', '.join(map(_shown, sources))} "
        f"({_described(corpus.layout)})."
    )
    for note in corpus.notes:
        log.warning(note)
    if source == str(_SAMPLE):
        corpus.origin["source"] = "sample"
        corpus.notes.append(_SAMPLE_NOTE)
        log.info(_SAMPLE_NOTE)
    return corpus


def sample() -> Corpus:
    """The bundled support tickets."""
    return read(_SAMPLE)


def stream_texts(
    source: Source,
    *,
    text: str | Sequence[str] | None = None,
    keep: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    hint: str | Sequence[str] | None = None,
) -> Iterator[tuple[Texts, list[Column]]]:
    """Every row's text and `keep` columns, in order, a few megabytes at a time.

    `hint` names text columns to use if the input has them.
    """
    source, keep, count = _located(source), listed(keep), 0
    request = Request(text, None, keep, hint, sheet, encoding, delimiter, labelled=False)
    with _open(source, request) as table:
        texts = choose_text(table, request) if table.sample or not table.whole else []
        if keep == ["all"]:
            kept, keep = list(range(len(table.names))), table.names
        else:
            kept = [find(table, [name], "--keep")[0] for name in keep if texts]
        for batch in table.read(texts + kept) if texts else ():
            if size := len(batch[0]):
                count += size
                values = (c if isinstance(c, list) else c.to_pylist() for c in batch[len(texts) :])
                yield Texts([joined(batch[: len(texts)])]), list(map(Column, keep, values))
        if not count:
            yield Texts([]), [Column(name, []) for name in keep]
    layout = _described(table.layout(texts))
    log.info(f"Read {count:,} text{'s' * (count != 1)} from {_shown(source)} ({layout}).")
    for note in table.notes:
        log.warning(note)


def _located(source: object) -> str:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a path or a corpus name, not {type(source).__name__}.")
    path = os.path.expanduser(source)  # noqa: PTH111 (Path would make "./-" into "-".)
    return str(_SAMPLE) if path == "sample" and not Path(path).exists() else path


def _open(source: str, request: Request) -> AbstractContextManager[Table]:
    path = Path(source)
    if source in named.CORPORA and not path.exists():
        return named.open_named(source)
    if not source or (source != "-" and source.isalpha() and not path.exists()):
        corpora = ", ".join(named.CORPORA)
        raise InputError(f"There is no file {source!r}. The named corpora are {corpora}.")
    return open_table(source, request)


def _shown(source: str) -> str:
    return "the sample" if source == str(_SAMPLE) else shown(source)


def _name(source: str) -> str:
    if source in ("-", str(_SAMPLE)):
        return "stdin" if source == "-" else "sample"
    path = Path(os.path.abspath(source))  # noqa: PTH100 (`resolve` would follow links.)
    stem = path.name if path.is_dir() else _EXTENSIONS.sub("", path.name, count=1)
    return (path.parent.name or stem) if _GENERIC.fullmatch(stem) else stem


def described_format(layout: dict[str, Any]) -> str:
    form = [layout["format"]]
    if (delimiter := layout.get("delimiter", ",")) not in ",\t":
        form.append(f"{DELIMITERS.get(delimiter, repr(delimiter))}-separated")
    if not layout.get("encoding", "utf-8").startswith("utf-8"):
        form.append(layout["encoding"])
    if "sheet" in layout:
        form.append(f"sheet {layout['sheet']}")
    return ", ".join(form)


def _described(layout: dict[str, Any]) -> str:
    chosen = {"text": ",".join(layout["text"]), "label": layout.get("label")}
    roles = [f"{role}: {'column ' * n.isdigit()}{n}" for role, n in chosen.items() if n]
    return "; ".join([described_format(layout), *roles])
