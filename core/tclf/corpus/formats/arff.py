"""Weka's ARFF."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tclf.base.errors import InputError
from tclf.corpus.decoding import TextFile
from tclf.corpus.table import Row, Table

START = re.compile(r"(?:\s|%[^\n]*+)*+@relation\b", re.IGNORECASE)
_DATE_TYPE = re.compile(r"""^(@attribute\s+(?:'.*?'|".*?"|\S+)\s+)date\b.*""", re.IGNORECASE)


def read(file: TextFile) -> Table:
    import arff

    number = 0

    def lines() -> Iterator[str]:
        nonlocal number
        for block in file.blocks():
            for at, line in enumerate(block.lines(), block.line):
                number = at
                # The library knows no dates, and wants a space after each keyword.
                declares = line.startswith("@")
                yield _DATE_TYPE.sub(r"\1string", line).replace("\t", " ") if declares else line

    @contextmanager
    def explained() -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (arff.ArffException, ValueError, IndexError) as error:
            kind = re.sub("(?<=.)(?=[A-Z])", " ", type(error).__name__).lower()
            raise InputError(f"line {number:,} is not valid ARFF: {kind}.") from None

    def rows() -> Iterator[Row]:
        with explained():
            yield from content["data"]

    with explained():
        content = arff.load(lines(), return_type=arff.DENSE_GEN)
    # Weka's importer of folders calls its class attribute @@class@@.
    names = [name.strip("@") for name, _ in content["attributes"]]
    return Table.of_rows("ARFF", names, rows())
