"""What a tokenizer declares. The work itself is in `analyzer`, which loads the compiler."""

import copy
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any, Self

from tclf.base.choices import parse_ngrams
from tclf.base.component import Component
from tclf.base.errors import InputError
from tclf.runtime.rules import TokenRules
from tclf.runtime.terms import TermFinder

if TYPE_CHECKING:
    from tclf.features.analyzer import Analyzer


class Tokenizer(Component, TokenRules):
    """Turns a text into terms: normalise, cut into tokens, drop stop words, refine, form n-grams.

    A subclass either overrides `split` with any Python code, or describes characters through
    `normalise` and `kind` and is then run by compiled code.
    """

    ngrams: Any = (1, 1)
    """A length, a pair of lengths, or a range such as "1-2"."""
    stop_words: Any = ()

    def __init_subclass__(cls) -> None:
        if "__call__" in vars(cls):
            raise TypeError(f"{cls.__name__} must override split(text), and not __call__")
        super().__init_subclass__()

    def __call__(self, text: str) -> list[str]:
        """The terms of one text, n-grams included."""
        return self.analyzer().terms_of(text)

    def split(self, text: str) -> Iterable[str]:
        """The tokens of a text as it was written."""
        return self.analyzer().scan_one(text)

    def check_params(self) -> None:
        super().check_params()
        parse_ngrams(self.ngrams)
        words = () if self.stop_words is None else self.stop_words
        is_list = isinstance(words, Collection) and not isinstance(words, str)
        if not is_list or not all(isinstance(word, str) for word in words):
            raise InputError(f"stop_words must be a list of words, not {words!r:.60}.")

    def analyzer(self) -> "Analyzer":
        """This tokenizer as it is set now, ready to run. Kept until a parameter is set."""
        if "_analyzer" not in vars(self):
            from tclf.features.analyzer import Analyzer

            self.check_params()
            vars(self)["_analyzer"] = Analyzer(self, self.ngram_range(), *self._extras())
        return vars(self)["_analyzer"]

    def ngram_range(self) -> tuple[int, int]:
        return parse_ngrams(self.ngrams) or parse_ngrams(type(self).ngrams) or (1, 1)

    def finder(self) -> TermFinder:
        """This tokenizer as the runtime runs it, without compiled code."""
        words, split = self._extras()
        return TermFinder(self, self.ngram_range(), frozenset(map(self.normalise, words)), split)

    def _extras(self) -> tuple[Iterable[str], Callable[[str], Iterable[str]] | None]:
        """The stop words, and `split` if a subclass has its own."""
        words = () if self.stop_words is None else self.stop_words
        return words, None if type(self).split is Tokenizer.split else self.split

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self).pop("_analyzer", None)
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_analyzer"}


class FunctionTokenizer(Tokenizer):
    """A plain function, with n-grams and stop words added."""

    _function: Any = None

    def split(self, text: str) -> Iterable[str]:
        return self._function(text)

    def normalise(self, text: str) -> str:
        # All that can be known of a function's normal form is what it makes of the word.
        tokens = list(self.split(text))
        return tokens[0] if len(tokens) == 1 else text

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)

    def __repr__(self) -> str:
        name = getattr(self._function, "__name__", type(self._function).__name__)
        return super().__repr__().replace(type(self).__name__, name, 1)


def as_tokenizer(value: Any) -> Tokenizer:
    """A tokenizer as it stands, or one around a function from a string to tokens."""
    if isinstance(value, Tokenizer):
        return value
    if not callable(value):
        raise InputError(f"A tokenizer must be a function from a string to tokens, not {value!r}.")
    tokenizer = FunctionTokenizer()
    tokenizer._function = value
    return tokenizer
