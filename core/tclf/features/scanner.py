"""Normalising and cutting texts in compiled code, by what a tokenizer says of each character."""

import sys
from typing import get_args

import numpy as np

from tclf.base.arrays import Array
from tclf.features.strings import Replacer, Strings, running_total
from tclf.kernels import scanning
from tclf.runtime.rules import CharacterKind, TokenRules

_KINDS = {name: getattr(scanning, name.upper()) for name in get_args(CharacterKind)}


class Scanner:
    """Asks the tokenizer about a character when it first occurs, since Unicode is too large to
    go through at each start. Threads may share it: they can only write the same answers.
    """

    def __init__(self, tokenizer: TokenRules) -> None:
        self._tokenizer = tokenizer
        self._normal_forms = Replacer(self._normalise_new)
        self._any_unspaced = False
        self._traits = np.zeros(sys.maxunicode + 1, np.uint8)
        self._plain = np.full(256, scanning.IRREGULAR, np.uint8)
        self._learn("".join(map(chr, range(128))))
        for code in range(128):
            normal = tokenizer.normalise(chr(code))
            if len(normal) == 1 and normal.isascii():
                self._plain[code] = ord(normal)

    def tokens_of(self, text: str) -> list[str]:
        return self.tokens(Strings.of([text]))[0].decode()

    def tokens(self, texts: Strings) -> tuple[Strings, Array]:
        """The tokens of packed texts, as ranges of their normal form, and each text's first."""
        data, offsets = self._normalised(texts)
        starts, ends, rows = target = ranges(len(data), texts.size)
        scanning.scan(data, offsets, self._traits, target)
        if self._any_unspaced or self._tokenizer.shortest > 1:
            scanning.revise(data, self._traits, self._tokenizer.shortest, target)
        return Strings(data, starts[: rows[-1]], ends[: rows[-1]]), rows

    def fold(self, texts: Strings) -> tuple[Array, Strings]:
        """Packed texts with their ASCII normalised, and the clusters that remain to be."""
        folded = np.empty_like(texts.data)
        starts, ends, _ = ranges(len(folded), 0)
        tables = self._plain, self._traits
        found = scanning.fold(texts.data, texts.offsets(), *tables, folded, starts, ends)
        return folded, Strings(texts.data, starts[:found], ends[:found])

    def _normalised(self, texts: Strings) -> tuple[Array, Array]:
        (folded, clusters), offsets = self.fold(texts), texts.offsets()
        if not clusters.size:
            return folded, offsets
        data, starts, ends = self._normal_forms(clusters)
        # Pieces alternate: the text up to a cluster, then that cluster's normal form.
        bounds = np.empty((2, 2 * clusters.size + 1), np.int64)
        bounds[:, 0::2] = np.append(0, clusters.ends), np.append(clusters.starts, offsets[-1])
        bounds[:, 1::2] = starts + len(folded), ends + len(folded)
        pieces = Strings(np.concatenate([folded, data]), *bounds)
        growth = running_total((ends - starts) - (clusters.ends - clusters.starts))
        return pieces.joined().data, offsets + growth[clusters.starts.searchsorted(offsets)]

    def _normalise_new(self, clusters: list[str]) -> list[str]:
        normal = list(map(self._tokenizer.normalise, clusters))
        self._learn("".join(clusters + normal))
        return normal

    def _learn(self, text: str) -> None:
        codes, tokenizer = np.frombuffer(text.encode("utf-32-le"), np.uint32), self._tokenizer
        for character in map(chr, set(codes[self._traits[codes] == 0].tolist())):
            kind = tokenizer.kind(character)
            if kind == "unspaced":
                self._any_unspaced = True
            self._traits[ord(character)] = (
                _KINDS[kind]
                | scanning.ALONE * (not tokenizer.attaches(character))
                | scanning.STABLE * (tokenizer.normalise(character) == character)
            )


def ranges(most: int, rows: int) -> tuple[Array, Array, Array]:
    """Room for a kernel to write starts, ends and the first range of each row."""
    return np.empty(most, np.int64), np.empty(most, np.int64), np.zeros(rows + 1, np.int64)
