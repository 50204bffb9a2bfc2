"""From a file, a folder, standard input or a corpus name to texts and labels."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError, Question, counted, naming
from tclf.corpus import named
from tclf.corpus.collecting import CorpusBuilder, joined
from tclf.corpus.columns import named_columns, text_columns
from tclf.corpus.corpus import Corpus
from tclf.corpus.formats.dialect import DELIMITERS
from tclf.corpus.header import check_header
from tclf.corpus.names import listed
from tclf.corpus.opening import open_table, source_name
from tclf.corpus.table import Column, Columns, DataTable, Request, cell_values
from tclf.corpus.texts import Texts

log = logging.getLogger("tclf")
Location = str | os.PathLike[str]
_SAMPLE = Path(__file__).parent / "sample" / "tickets.csv"
_SAMPLE_NOTE = "This is a bundled sample of support tickets, model-written and model-labelled."
_GENERIC = re.compile(r"all|train(ing)?|test|dev|val(id(ation)?)?|data(set)?", re.IGNORECASE)
_EXTENSIONS = re.compile(r"(?<=.)(\.[a-z][a-z\d]{1,6})?(\.(gz|bz2|xz|zip))?$", re.IGNORECASE)


def read(
    source: Location | Sequence[Location],
    *,
    text: str | Sequence[str] | None = None,
    label: str | None = None,
    label_separator: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    keep: str | Sequence[str] = (),
    like: Mapping[str, Any] | None = None,
    plugins: Sequence[str | Path] | None = None,
) -> Corpus:
    """Read labelled texts from a file or folder, "-" for standard input, or a corpus name.

    The format, encoding, delimiter, header and columns are found unless given. Several `text`
    columns are joined. The columns in `keep` come back as strings in `Corpus.columns`; "all"
    keeps every other column. A list of sources with one layout is read as one corpus.
    `like` is the `layout` of another corpus, whose columns are used if this has them.
    `plugins` are files with readers of your own.
    """
    sources = list(map(_located, source if isinstance(source, list | tuple) else [source]))
    if not sources:
        raise InputError("Give at least one file to read.")
    source, like = sources[0], like or {}
    options: dict[str, Any] = {
        "text": text,
        "label": label,
        "label_separator": label_separator or like.get("label_separator"),
        "keep": listed(keep),
        "sheet": sheet,
        "encoding": encoding,
        "delimiter": delimiter,
        "header": header,
    }
    request = Request(
        **options,
        trained_text=listed(like.get("text")),
        trained_label=like.get("label"),
        plugins=plugins or (),
    )
    corpus = _collected(sources, request)
    corpus.origin = {"source": sources if len(sources) > 1 else source}
    corpus.origin |= {key: value for key, value in options.items() if value or value is False}
    count = len(corpus.labels.names)
    classes = "1 class" if count == 1 else f"{count:,} classes"
    classes += ", multi-label," if corpus.labels.multilabel else ""
    files, layout = ", ".join(map(_shown, sources)), _described(corpus.layout)
    log.info(f"Read {len(corpus):,} texts in {classes} from {files} ({layout}).")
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
    source: Location,
    *,
    keep: Sequence[str] = (),
    hint: str | Sequence[str] | None = None,
    plugins: Sequence[str | Path] | None = None,
    **options: Any,
) -> Iterator[tuple[Texts, list[Column]]]:
    """Every row's text and `keep` columns, in order, a few megabytes at a time.

    `hint` names the model's text columns, and `options` are those of `read` that concern texts.
    There is always a batch, if only an empty one.
    """
    source, count = _located(source), 0
    request = Request(
        keep=listed(keep),
        trained_text=listed(hint),
        labelled=False,
        plugins=plugins or (),
        **options,
    )
    with _open(source, request) as table:
        texts = text_columns(table, request) if table.sample or not table.whole else []
        check_header(table, request)
        everything = request.keep == ["all"] and "all" not in table.names
        kept = list(range(len(table.names))) if everything else []
        if request.keep and table.names and not everything:
            kept = named_columns(table, request, request.keep, "--keep")
        for batch, columns in _with_kept(table, texts, kept, everything) if texts else ():
            if len(batch[0]):
                count += len(batch[0])
                yield Texts([joined(batch)]), columns
        if not count:
            yield Texts([]), [Column((table.header or table.names)[at], []) for at in kept]
    layout = _described(table.layout() | {"text": table.spelled(texts)})
    log.info(f"Read {counted(count, 'text')} from {_shown(source)} ({layout}).")
    for note in table.notes:
        log.warning(note)


def _with_kept(
    table: DataTable, texts: list[int], kept: list[int], everything: bool
) -> Iterator[tuple[Columns, list[Column]]]:
    if everything and table.read_all:
        yield from table.read_all(texts)
        return
    names = [(table.header or table.names)[at] for at in kept]
    for batch in table.read(texts + kept):
        values = batch[len(texts) :]
        values = values if "Parquet" in table.format else list(map(cell_values, values))
        yield batch[: len(texts)], list(map(Column, names, values))


def _collected(sources: list[str], request: Request) -> Corpus:
    builder = CorpusBuilder(request)
    # A source is open while its rows are taken, so that an error among them names it.
    with ExitStack() as current:

        def tables() -> Iterator[DataTable]:
            for source in sources:
                current.close()
                yield current.enter_context(_open(source, builder.request))

        builder.add(tables())
    try:
        with naming(", ".join(map(_shown, sources))):
            return builder.finish(_name(sources[0]))
    except Question as question:
        question.source = sources[0]
        raise


def _located(source: object) -> str:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a path or a corpus name, not {type(source).__name__}.")
    path = os.path.expanduser(source)  # noqa: PTH111 (Path would make "./-" into "-".)
    return str(_SAMPLE) if path == "sample" and not Path(path).exists() else path


def _open(source: str, request: Request) -> AbstractContextManager[DataTable]:
    path = Path(source)
    if source in named.CORPORA and not path.exists():
        return named.open_named(source)
    if not source or (source != "-" and source.isalpha() and not path.exists()):
        corpora = ", ".join(named.CORPORA)
        raise InputError(f"There is no file {source!r}. The named corpora are {corpora}.")
    return open_table(source, request)


def _shown(source: str) -> str:
    return "the sample" if source == str(_SAMPLE) else source_name(source)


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
    roles = [
        f"{role}: column {name}" if name.isdigit() else f"{role}: {name}"
        for role, name in chosen.items()
        if name
    ]
    return "; ".join([described_format(layout), *roles])
