"""Weka's ARFF, as leniently as Weka reads it."""

import re
from collections.abc import Iterator

import tclf

_START = re.compile(r"(?:\s|%[^\n]*+)*+@relation\b", re.IGNORECASE)
_TOKEN = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|%.*|[{}'"]|[^\s,{}%'"]++""")
_ESCAPE = re.compile(r"\\(u[\da-fA-F]{4}|.)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"', "%": "%"}
Lines = Iterator[tuple[int, list[str]]]
Classes = dict[int, list[str | None]]


def read(source: tclf.DataSource) -> tclf.DataTable | None:
    if not _START.match(source.head):
        return None
    lines = _lines(source)
    names: list[str] = []
    declared: Classes = {}
    for number, (keyword, *rest) in lines:
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute":
            if len(rest) < 2:
                raise _invalid(number, "an attribute needs a name and a type")
            if rest[1] == "{":
                declared[len(names)] = list(map(_value, rest[2:-1]))
            # Weka's importer of folders calls its class attribute @@class@@.
            names.append((_value(rest[0]) or "").strip("@"))
    return source.table("ARFF", names, _rows(lines, len(names), declared))


def _lines(source: tclf.DataSource) -> Lines:
    for number, line in enumerate(source.lines(), 1):
        tokens = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
        if "'" in tokens or '"' in tokens:
            raise _invalid(number, "a quote is not closed")
        if tokens:
            yield number, tokens


def _rows(lines: Lines, width: int, declared: Classes) -> Iterator[list[str | None]]:
    for number, tokens in lines:
        if len(tokens) > 3 and tokens[-3] == "{":  # The instance's weight.
            tokens = tokens[:-3]
        if tokens[0] == "{":  # A sparse row gives positions and values, and omits first classes.
            given = dict(zip(tokens[1:-1:2], map(_value, tokens[2:-1:2]), strict=False))
            row = [given.get(str(at), declared.get(at, ["0"])[0]) for at in range(width)]
        else:
            row = list(map(_value, tokens))
        if len(row) != width:
            raise _invalid(number, f"it should have {width} values, not {len(row)}")
        for at, classes in declared.items():
            if row[at] is not None and row[at] not in classes:
                raise _invalid(number, f"{row[at]!r:.40} is not a declared value")
        yield row


def _value(token: str) -> str | None:
    if token[0] in "'\"":
        return _ESCAPE.sub(_unescaped, token[1:-1])
    return None if token == "?" else token


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if code[1:] else _ESCAPES.get(code, escape[0])


def _invalid(number: int, cause: str) -> tclf.InputError:
    return tclf.InputError(f"line {number:,} is not valid ARFF: {cause}.")


@tclf.hookimpl
def tclf_readers() -> dict[str, object]:
    return {"arff": read}
