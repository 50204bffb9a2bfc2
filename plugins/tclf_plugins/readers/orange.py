"""Orange's tables, whose second and third rows give each column's type and role."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

import tclf

_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}
_ROLES = re.compile(r"(\s*(class|meta|ignore|weight|[cmiw]|\w+=\S*)\b)*\s*")


def read(source: tclf.DataSource) -> tclf.DataTable | None:
    header = [line.split("\t") for line in source.head.split("\n", 3)[:3]]
    if len(header) < 3 or len(header[0]) < 2:
        return None
    names, types, roles = header
    # A discrete column's type may be a list of its values.
    typed = len(types) == len(names) and {"string", "text", "s"} & set(types)
    if not typed or not all(map(_ROLES.fullmatch, roles)):
        return None
    if not any(roles) and not _TYPES.issuperset(types):
        return None
    classes = [name for name, role in zip(names, roles, strict=False) if "class" in role.split()]

    def rows() -> Iterator[list[str | None]]:
        for line in filter(None, islice(source.lines(), 3, None)):
            cells = next(csv.reader([line], delimiter="\t")) + [""] * len(names)
            yield [None if cell == "?" else cell for cell in cells[: len(names)]]

    return source.table("Orange", names, rows(), label=classes[0] if len(classes) == 1 else None)


@tclf.hookimpl
def tclf_readers() -> dict[str, object]:
    return {"orange": read}
