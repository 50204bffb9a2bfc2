"""Where a text's tokens are, by a tokenizer's rules for characters.

Each character is replaced by a letter that says what it is, and patterns are matched on those.
"""

import re
from collections.abc import Iterator

from .rules import TokenRules

Span = tuple[int, int]
ASCII = 128

_KINDS = {
    "gap": " ",
    "letter": "L",
    "mark": "M",
    "symbol": "S",
    "paired": "P",
    "glue": "G",
    "unspaced": "U",
}
_TOKEN = re.compile(r"L[LMG]*|(?:PM*P|[PSU])M*(?:G[GM]*(?:SM*)?)*")

# `a` stands alone and `b` belongs with what is before it. In capitals, they need `normalise`.
_CLUSTER = re.compile(r"A[bB]*|(?:a|^)b*+B[bB]*")


def plain_forms(rules: TokenRules) -> dict[int, str]:
    """The normal forms of ASCII characters, where each is one such character too."""
    forms = {code: rules.normalise(chr(code)) for code in range(ASCII)}
    return {code: form for code, form in forms.items() if len(form) == 1 and form.isascii()}


def role_letter(rules: TokenRules, code: int, is_plain: bool) -> str:
    """The part that a character plays in normalising."""
    character = chr(code)
    if rules.attaches(character):
        return "b" if is_plain else "B"
    return "a" if is_plain or rules.normalise(character) == character else "A"


def clusters(roles: str) -> Iterator[Span]:
    """The runs of characters that are normalised together, where a table does not do."""
    return (cluster.span() for cluster in _CLUSTER.finditer(roles))


def kind_letter(rules: TokenRules, code: int) -> str:
    """The part that a normalised character plays in tokens."""
    return _KINDS[rules.kind(chr(code))]


def token_spans(kinds: str, shortest: int) -> list[Span]:
    spans = [token.span() for token in _TOKEN.finditer(kinds)]
    if "U" in kinds:
        spans = _paired_up(spans, kinds)
    if shortest > 1:
        spans = [(a, b) for a, b in spans if b - a >= shortest or kinds[a] != "L"]
    return spans


def _paired_up(spans: list[Span], kinds: str) -> list[Span]:
    """Where words are not spaced, a run of characters becomes its overlapping pairs."""
    paired: list[Span] = []
    before = (-1, -1)  # The last unspaced character.
    for start, end in spans:
        if kinds[start] == "U" and start == before[1]:
            if paired[-1] == before:
                paired.pop()
            paired.append((before[0], end))
        else:
            paired.append((start, end))
        if kinds[start] == "U":
            before = start, end
    return paired
