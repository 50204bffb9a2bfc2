"""The bundled tokenizers. Each only describes characters, so all of them run in compiled code."""

import unicodedata
from typing import Any, ClassVar

import regex

import tclf

_PICTURE = r"[\p{Extended_Pictographic}--[©®]]"
_FLAG_TAG = r"\U000E0020-\U000E007F"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー〆\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

# Soft hyphens, direction marks, variation selectors and joiners change only how a word looks.
_INVISIBLE = regex.compile(rf"(?V1)[\p{{Default_Ignorable_Code_Point}}--[\u200d{_FLAG_TAG}]]")
_IDLE_JOINER = regex.compile(rf"(?V1)(?<!{_PICTURE}\p{{Emoji_Modifier}}?)\u200d")
_ATTACHED = regex.compile(
    r"[\p{M}\p{GCB=V}\p{GCB=T}\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}]"
)
_KIND = regex.compile(
    rf"(?V1)(?P<mark>[\p{{M}}\p{{Emoji_Modifier}}{_FLAG_TAG}])"
    r"|(?P<glue>\u200d)"
    r"|(?P<paired>\p{Regional_Indicator})"
    rf"|(?P<symbol>{_PICTURE})"
    rf"|(?P<unspaced>[[{_UNSPACED}]&&[\p{{L}}\p{{Nl}}]])"
    r"|(?P<letter>[\p{L}\p{N}_])"
)
# Normalising sorts a run of marks in quadratic time. Unicode's own bound for real text is 30.
_MARK = r"[\p{M}\u200d\uff9e\uff9f]"
_EXCESS_MARKS = regex.compile(rf"{_MARK}{{64}}\K{_MARK}++")
# The zero-width space parts words, and a trade mark sign would add "tm" to the word before it.
_SPACES = str.maketrans("\u200b™℠", "   ")


class _Folded(tclf.Tokenizer):
    """Makes equal whatever differs only in case, width or the way accents are encoded."""

    def normalise(self, text: str) -> str:
        if text.isascii():
            return text.lower()
        text = _INVISIBLE.sub("", text.translate(_SPACES))
        text = unicodedata.normalize("NFKD", _EXCESS_MARKS.sub("", text)).casefold()
        # Turkish İ folds to an i with a second dot.
        text = _IDLE_JOINER.sub("", text).replace("i\u0307", "i")
        return unicodedata.normalize("NFKC", text)

    def attaches(self, character: str) -> bool:
        return bool(_ATTACHED.match(unicodedata.normalize("NFKD", character)))


class Word(_Folded):
    """Words and emoji in any script; character bigrams where words are not spaced."""

    punctuation: bool = False

    def kind(self, character: str) -> Any:
        if match := _KIND.match(character):
            return match.lastgroup
        is_punctuation = unicodedata.category(character)[0] in "PS"
        return "symbol" if self.punctuation and is_punctuation else "gap"


class Stem(Word):
    """Words cut to their Snowball stems, as in stem:language=french."""

    language: str = "english"

    def refine(self, tokens: list[str]) -> list[str]:
        import Stemmer

        return Stemmer.Stemmer(self.language, maxCacheSize=0).stemWords(tokens)

    def check_params(self) -> None:
        import Stemmer

        super().check_params()
        try:
            self.refine([])
        except (KeyError, UnicodeError):
            known = ", ".join(Stemmer.algorithms())
            raise tclf.InputError(
                f"language must be one of {known}; not {self.language!r}."
            ) from None


class Char(_Folded):
    """Character n-grams, 2 to 5 long unless set otherwise."""

    ngrams: Any = (2, 5)
    within_words: bool = False

    def unit(self) -> Any:
        return "characters within tokens" if self.within_words else "characters"


class Sklearn(tclf.Tokenizer):
    """The tokens of scikit-learn's CountVectorizer: two or more letters or digits, lower-cased."""

    shortest: ClassVar[int] = 2

    def normalise(self, text: str) -> str:
        return text.lower()

    def attaches(self, character: str) -> bool:
        # Only Σ is lowered by its context. These are the characters through which that reaches.
        return f"a{character}Σ".lower().endswith("ς")

    def kind(self, character: str) -> Any:
        return "letter" if character.isalnum() or character == "_" else "gap"


class Whitespace(tclf.Tokenizer):
    """Whatever stands between spaces, unchanged: for text that is already tokenized."""

    def attaches(self, character: str) -> bool:
        return False


@tclf.hookimpl
def tclf_tokenizers() -> dict[str, tclf.Tokenizer]:
    return {
        "word": Word(),
        "sklearn": Sklearn(),
        "whitespace": Whitespace(),
        "char": Char(),
        "stem": Stem(),
    }
