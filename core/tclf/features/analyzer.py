"""Running a tokenizer over a batch of texts. Every term ends up as a range of one buffer."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import PLUGIN_FAULTS, InputError, describe
from tclf.base.memory import require_memory
from tclf.corpus.texts import TextChunk
from tclf.features.scanner import Scanner, ranges
from tclf.features.strings import Replacer, Strings, StringTable
from tclf.kernels import scanning
from tclf.runtime.rules import TokenRules

_BYTES_PER_TERM = 32  # For each occurrence, while its batch is being counted.


class Analyzer:
    """Methods take packed texts, or strings and `rows`, the position of each text's first."""

    def __init__(
        self,
        tokenizer: TokenRules,
        ngrams: tuple[int, int],
        stop_words: Iterable[str],
        split: Callable[[str], Iterable[str]] | None,
    ) -> None:
        """Without a `split` function, compiled code cuts texts by the tokenizer's rules."""
        self.tokenizer, self.ngrams, self.unit = tokenizer, ngrams, tokenizer.unit()
        self.compiled, self._own_split = split is None, split
        self._refined = Replacer(tokenizer.refine)
        with self._blame():
            self._stop_words = StringTable.of(
                Strings.of(list(map(tokenizer.normalise, stop_words)))
            )

    @cached_property
    def scanner(self) -> Scanner:
        return Scanner(self.tokenizer)

    def terms_of(self, text: str) -> list[str]:
        return self.terms(Strings.packed(*TextChunk.of([text])))[0].decode()

    def terms(self, texts: Strings) -> tuple[Strings, Array]:
        tokens, rows = self.tokens(texts)
        tokens = self.refine(tokens)
        if self.unit == "tokens" and self.ngrams == (1, 1):
            return tokens, rows
        return self.grams(tokens.joined(gap=1), rows)

    def tokens(self, texts: Strings) -> tuple[Strings, Array]:
        """The tokens that are not stop words."""
        with self._blame():
            tokens, rows = self.scanner.tokens(texts) if self.compiled else self._split(texts)
        if self._stop_words.size:
            kept = np.flatnonzero(self._stop_words.find(tokens) < 0)
            return tokens.pick(kept), kept.searchsorted(rows)
        return tokens, rows

    def refine(self, tokens: Strings) -> Strings:
        if type(self.tokenizer).refine is TokenRules.refine:
            return tokens
        with self._blame():
            return self._refined(tokens)

    def grams(self, spaced: Strings, rows: Array) -> tuple[Strings, Array]:
        """The n-grams of tokens that lie in order with a space around each."""
        data, starts, ends = spaced
        if self.unit == "tokens":
            return self._runs(spaced, rows)
        if self.unit == "characters":
            bounds = np.append(starts, ends[-1:] + 1 if len(ends) else 1)[rows]
            return self._runs(*_characters(Strings(data, bounds[:-1], bounds[1:] - 1)))
        grams, firsts = self._runs(*_characters(Strings(data, starts - 1, ends + 1)), True)
        return grams, firsts[rows]

    def _runs(self, units: Strings, rows: Array, keep_short: bool = False) -> tuple[Strings, Array]:
        low, high = self.ngrams
        most = units.size * (high - low + 1)
        require_memory(_BYTES_PER_TERM * most, "One very long text", "Split it into parts.")
        starts, ends, firsts = target = ranges(most, len(rows) - 1)
        scanning.ngrams((units.starts, units.ends, rows), low, high, keep_short, target)
        return Strings(units.data, starts[: firsts[-1]], ends[: firsts[-1]]), firsts

    def _split(self, texts: Strings) -> tuple[Strings, Array]:
        assert self._own_split is not None
        tokens: list[str] = []
        rows = [0]
        for text in texts.decode():
            try:
                found = self._own_split(text)
                if found is None or isinstance(found, str | bytes):
                    raise TypeError(f"it must return a list of strings, not {found!r:.40}")
                tokens.extend(found)
            except PLUGIN_FAULTS as error:
                raise self._failure(error, f" on the text {text[:40]!r}") from error
            rows.append(len(tokens))
        try:
            return Strings.of(tokens), np.array(rows, np.int64)
        except TypeError:
            wrong = next(token for token in tokens if not isinstance(token, str))
            raise TypeError(f"its tokens must be strings, not {wrong!r:.40}") from None

    @contextmanager
    def _blame(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MemoryError):
            raise
        except PLUGIN_FAULTS as error:
            raise self._failure(error) from error

    def _failure(self, error: BaseException, where: str = "") -> InputError:
        name = repr(self.tokenizer).partition("(")[0]
        return InputError(f"The tokenizer {name} failed{where}: {describe(error)}")


def _characters(strings: Strings) -> tuple[Strings, Array]:
    starts, ends, rows = target = ranges(len(strings.data) + strings.size, strings.size)
    scanning.characters(*strings, target)
    return Strings(strings.data, starts[: rows[-1]], ends[: rows[-1]]), rows
