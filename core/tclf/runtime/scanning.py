"""From a text to its tokens, and to where each was written.

Each character is replaced by a letter that says what it is, and patterns are matched on those.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from .rules import TokenRules

Span = tuple[int, int]

_MOST_REMEMBERED = 1 << 15  # So that a long-running server stays the same size.
_LONGEST_REMEMBERED = 64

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


class Remembered(dict[Any, Any]):
    """The results of a function, each worked out when it is first looked up."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, key: Any) -> Any:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        value = self._function(key)
        if not isinstance(key, str) or len(key) <= _LONGEST_REMEMBERED:
            self[key] = value
        return value


class TokenFinder:
    def __init__(self, rules: TokenRules) -> None:
        self._rules = rules
        self._kinds = Remembered(lambda code: _KINDS[rules.kind(chr(code))])
        self._roles = Remembered(self._role)
        self._normal_forms = Remembered(rules.normalise)
        forms = {code: rules.normalise(chr(code)) for code in range(128)}
        self._plain = {code: f for code, f in forms.items() if len(f) == 1 and f.isascii()}
        self._all_ascii_plain = len(self._plain) == len(forms)

    def tokens(self, text: str) -> list[str]:
        normal = self._normalised(text)
        return [normal[start:end] for start, end in self._spans(normal)]

    def located(self, text: str) -> tuple[list[str], list[Span], list[Span] | None]:
        """The tokens, their ranges of the normalised text, and `_origins` of that."""
        normal = self._normalised(text)
        spans = self._spans(normal)
        return [normal[start:end] for start, end in spans], spans, self._origins(text)

    def _origins(self, text: str) -> list[Span] | None:
        """The range of the text that each normalised character came from. None if none moved."""
        origins: list[Span] = []
        done = 0
        for start, end in self._clusters(text):
            origins += zip(range(done, start), range(done + 1, start + 1), strict=True)
            origins += self._cluster_origins(text, start, end)
            done = end
        if not done:
            return None
        origins += zip(range(done, len(text)), range(done + 1, len(text) + 1), strict=True)
        return origins

    def _normalised(self, text: str) -> str:
        if self._all_ascii_plain and text.isascii():
            return text.translate(self._plain)
        pieces, done = list[str](), 0
        for start, end in self._clusters(text):
            pieces += text[done:start].translate(self._plain), self._normal_forms[text[start:end]]
            done = end
        return "".join(pieces) + text[done:].translate(self._plain)

    def _clusters(self, text: str) -> Iterator[Span]:
        """The runs of characters that are normalised together, where a table does not do."""
        if self._all_ascii_plain and text.isascii():
            return iter(())
        return (cluster.span() for cluster in _CLUSTER.finditer(text.translate(self._roles)))

    def _role(self, code: int) -> str:
        character = chr(code)
        if self._rules.attaches(character):
            return "b" if code in self._plain else "B"
        is_settled = code in self._plain or self._rules.normalise(character) == character
        return "a" if is_settled else "A"

    def _cluster_origins(self, text: str, start: int, end: int) -> list[Span]:
        size = len(self._normal_forms[text[start:end]])
        singly = [
            (place, place + 1)
            for place in range(start, end)
            for _ in self._normal_forms[text[place]]
        ]
        return singly if len(singly) == size else [(start, end)] * size

    def _spans(self, normal: str) -> list[Span]:
        kinds = normal.translate(self._kinds)
        spans = [token.span() for token in _TOKEN.finditer(kinds)]
        if "U" in kinds:
            spans = _paired_up(spans, kinds)
        if (shortest := self._rules.shortest) > 1:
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
