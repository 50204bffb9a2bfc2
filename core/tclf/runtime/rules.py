"""What a tokenizer says about characters and tokens, and what holds where it says nothing."""

from typing import ClassVar, Literal

CharacterKind = Literal["gap", "letter", "mark", "symbol", "paired", "glue", "unspaced"]
Unit = Literal["tokens", "characters", "characters within tokens"]


class TokenRules:
    shortest: ClassVar[int] = 1
    """Runs of fewer letters than this are dropped."""

    def normalise(self, text: str) -> str:
        """The normal form of a piece of text. Among ASCII, each character is taken by itself."""
        return text

    def attaches(self, character: str) -> bool:
        """Whether `normalise` must be shown this character together with the one before it."""
        return not character.isspace()

    def kind(self, character: str) -> CharacterKind:
        """The part that a normalised character plays in tokens."""
        return "gap" if character.isspace() else "letter"

    def refine(self, tokens: list[str]) -> list[str]:
        """A replacement, such as a stem, for each of these distinct tokens."""
        return tokens

    def unit(self) -> Unit:
        """What n-grams are made of."""
        return "tokens"
