"""Keeping users' text as text in each kind of output."""

import re
import unicodedata

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]*\.?[0-9]+([eE][+-]?[0-9]+)?")
_NOT_IN_A_NAME = re.compile(r"[^\w .]")
_MARKDOWN = re.compile(r"[\\`*_\[\]|~$#]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        # At the start of a row, a bare [ or * would be read as an option of the line break.
        **{special: "{" + special + "}" for special in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "\ufffd": "?",
    }
)


def printable(text: str) -> str:
    """Without the control characters that would let a text drive the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def shorten(text: str, most: int) -> str:
    return one_line(text if len(text) <= most else text[: most - 1] + "…")


def for_csv(text: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not _is_harmless(text) else text


def _is_harmless(text: str) -> bool:
    """-1, +44 20 7946 and @some_name can call nothing, and an apostrophe would break a join."""
    if text[0] not in "+-@":
        return False
    others = _NOT_IN_A_NAME.finditer(text, 1)
    only_accents = all(unicodedata.category(other[0]).startswith("M") for other in others)
    return only_accents or _SIGNED_NUMBER.fullmatch(text) is not None


def for_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text)).translate(_ENTITIES)


def for_latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_LATEX))


def for_html(text: str) -> str:
    """For the content of an element, not for an attribute."""
    return one_line(text).translate(_ENTITIES)
