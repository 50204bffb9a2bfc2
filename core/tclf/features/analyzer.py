"""Running a tokenizer over a batch of texts. Every term ends up as a range of one buffer."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import get_args

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import PLUGIN_FAULTS, InputError, describe
from tclf.corpus.texts import TextChunk
from tclf.features.ngrams import ngrams, ranges
from tclf.features.strings import Replacer, Strings, StringTable, running_total
from tclf.kernels import scanning
from tclf.runtime.rules import CharacterKind, TokenRules

_KINDS = {name: getattr(scanning, name.upper()) for name in get_args(CharacterKind)}
_ASCII = "".join(map(chr, range(128)))


class Analyzer:
    """A tokenizer at work, with all that it has said so far about characters and tokens.

    It is asked about each when that first occurs, since Unicode is too large to go through at each
    start. Threads may share one: they can only write the same answers. Methods take packed texts,
    and give strings with the position of each text's first.
    """

    def __init__(
        self,
        tokenizer: TokenRules,
        lengths: tuple[int, int],
        stop_words: Iterable[str],
        split: Callable[[str], Iterable[str]] | None,
    ) -> None:
        """Without a `split` function, compiled code cuts texts by the tokenizer's rules."""
        self._tokenizer, self._lengths, self._unit = tokenizer, lengths, tokenizer.unit()
        self.compiled, self._split = split is None, split
        self._refined, self._normal_forms = (
            Replacer(tokenizer.refine),
            Replacer(self._normalise_new),
        )
        self._any_unspaced = False
        self._traits = np.zeros(sys.maxunicode + 1, np.uint8)
        with _blaming(tokenizer):
            normal = list(map(tokenizer.normalise, stop_words))
            self._stop_words = StringTable.of(Strings.of(normal))

    def terms_of(self, text: str) -> list[str]:
        return self.terms(Strings.packed(*TextChunk.of([text])))[0].decode()

    def terms(self, texts: Strings) -> tuple[Strings, Array]:
        tokens, rows = self.tokens(texts)
        if type(self._tokenizer).refine is not TokenRules.refine:
            with _blaming(self._tokenizer):
                tokens = self._refined(tokens)
        return ngrams(tokens, rows, self._unit, self._lengths)

    def tokens(self, texts: Strings) -> tuple[Strings, Array]:
        """The tokens that are not stop words."""
        with _blaming(self._tokenizer):
            if self._split is None:
                tokens, rows = self._scan(texts)
            else:
                tokens, rows = _split_each(self._tokenizer, self._split, texts)
        if self._stop_words.size:
            kept = np.flatnonzero(self._stop_words.find(tokens) < 0)
            return tokens.pick(kept), kept.searchsorted(rows)
        return tokens, rows

    def scan_one(self, text: str) -> list[str]:
        """The tokens by the tokenizer's rules, for a `split` of its own to build on."""
        return self._scan(Strings.of([text]))[0].decode()

    def _scan(self, texts: Strings) -> tuple[Strings, Array]:
        """Tokens as ranges of the texts' normal form."""
        data, offsets = self._normalised(texts)
        starts, ends, rows = target = ranges(len(data), texts.size)
        scanning.scan(data, offsets, self._traits, target)
        if self._any_unspaced or self._tokenizer.shortest > 1:
            scanning.revise(data, self._traits, self._tokenizer.shortest, target)
        return Strings(data, starts[: rows[-1]], ends[: rows[-1]]), rows

    @cached_property
    def _plain(self) -> Array:
        """Each byte's normal form, if both are one ASCII character."""
        self._learn(_ASCII)
        plain = np.full(256, scanning.IRREGULAR, np.uint8)
        for code, normal in enumerate(map(self._tokenizer.normalise, _ASCII)):
            if len(normal) == 1 and normal.isascii():
                plain[code] = ord(normal)
        return plain

    def _normalised(self, texts: Strings) -> tuple[Array, Array]:
        """A kernel normalises ASCII, and leaves clusters of other characters to the tokenizer."""
        folded, offsets = np.empty_like(texts.data), texts.offsets()
        starts, ends, _ = ranges(len(folded), 0)
        found = scanning.fold(texts.data, offsets, self._plain, self._traits, folded, starts, ends)
        if not found:
            return folded, offsets
        clusters = Strings(texts.data, starts[:found], ends[:found])
        return _spliced(folded, offsets, clusters, self._normal_forms(clusters))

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
            traits = _KINDS[kind]
            if not tokenizer.attaches(character):
                traits |= scanning.ALONE
            if tokenizer.normalise(character) == character:
                traits |= scanning.STABLE
            self._traits[ord(character)] = traits


def _spliced(data: Array, offsets: Array, old: Strings, new: Strings) -> tuple[Array, Array]:
    """Packed texts, with the `new` strings in place of their `old` ranges."""
    # Pieces alternate: the text up to an old range, then its replacement.
    bounds = np.empty((2, 2 * old.size + 1), np.int64)
    bounds[:, 0::2] = np.append(0, old.ends), np.append(old.starts, offsets[-1])
    bounds[:, 1::2] = new.starts + len(data), new.ends + len(data)
    pieces = Strings(np.concatenate([data, new.data]), *bounds)
    growth = running_total((new.ends - new.starts) - (old.ends - old.starts))
    return pieces.joined().data, offsets + growth[old.starts.searchsorted(offsets)]


def _split_each(
    tokenizer: TokenRules, split: Callable[[str], Iterable[str]], texts: Strings
) -> tuple[Strings, Array]:
    tokens: list[str] = []
    rows = [0]
    for text in texts.decode():
        try:
            found = split(text)
            if found is None or isinstance(found, str | bytes):
                raise TypeError(f"it must return a list of strings, not {found!r:.40}")
            tokens.extend(found)
        except PLUGIN_FAULTS as error:
            raise _failure(tokenizer, error, f" on the text {text[:40]!r}") from error
        rows.append(len(tokens))
    try:
        return Strings.of(tokens), np.array(rows, np.int64)
    except TypeError:
        wrong = next(token for token in tokens if not isinstance(token, str))
        raise TypeError(f"its tokens must be strings, not {wrong!r:.40}") from None


@contextmanager
def _blaming(tokenizer: TokenRules) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except PLUGIN_FAULTS as error:
        raise _failure(tokenizer, error) from error


def _failure(tokenizer: TokenRules, error: BaseException, where: str = "") -> InputError:
    name = repr(tokenizer).partition("(")[0]
    return InputError(f"The tokenizer {name} failed{where}: {describe(error)}")
