"""What people call their columns."""

import re
from collections.abc import Collection, Sequence

TEXT = frozenset(
    """text sentence review content body message document doc comment description tweet post
    question query utterance abstract article email sms feedback narrative headline phrase
    texte texto testo tekst""".split()  # noqa: SIM905
)
TITLE = frozenset({"subject", "title", "headline", "summary"})
LABEL = frozenset(
    """label class category categories cats target y sentiment polarity topic intent queue tag
    emotion stance genre classe catégorie categoria categoría kategorie klasse""".split()  # noqa: SIM905
)
USUAL = TEXT | TITLE | LABEL | {"id"}
_IDENTIFIER = re.compile(r"(.*[\W_])?(id|index|key|uuid)|unnamed: \d+|split|fold", re.IGNORECASE)


def key(name: str) -> str:
    return " ".join(name.replace("_", " ").split()).casefold()


def is_among(name: str, usual: Collection[str]) -> bool:
    """Whether it is one of these names, its plural, or a nested key such as `data.text`."""
    own = key(name)
    last = own if " " in own else own.rpartition(".")[2]
    return own in usual or last in usual or last.removesuffix("s") in usual


def has_word(name: str, usual: frozenset[str]) -> bool:
    return is_among(name, usual) or not usual.isdisjoint(key(name).split())


def is_body(name: str) -> bool:
    return has_word(name, TEXT) and not has_word(name, TITLE)


def of_header(cells: Sequence[str]) -> list[str]:
    return [" ".join(cell.split()) or str(at + 1) for at, cell in enumerate(cells)]


def is_id(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name)) and not has_word(name, LABEL)


def listed(names: str | Sequence[str] | None) -> list[str]:
    return names.split(",") if isinstance(names, str) else list(map(str, names or ()))
