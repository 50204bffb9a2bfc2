"""What each text says of its own, without ticket numbers, greetings, signatures and the like."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex

from tclf.base.arrays import Array, Matrix
from tclf.corpus.texts import Texts
from tclf.features.matrices import csr
from tclf.features.strings import Strings, StringTable, running_total
from tclf.features.tokenizer import Tokenizer
from tclf.features.workers import shards
from tclf.runtime.rules import CharacterKind

FEW_TEXTS = 12
"""A clause in no more texts than this may be a copied message, so is never boilerplate."""
BOILERPLATE_RATIO = 3
"""Boilerplate is this many times as common as the rarest message in its text."""
MESSAGE_WORDS = 4
"""A shorter clause, such as a greeting, is a text's message only if it has no longer one."""
NAME_SHARE = 0.05
"""Capitalised words and numbers in more of the texts than this are vocabulary, not names."""
STOCK_SHARE, STOCK_RUN = 0.02, 8
"""So many word pairs in a row, each in this share of the texts, are boilerplate too."""
PART_WORDS = 6
"""A reply and what it quotes are compared separately if each has this many words."""
RARE_USES = 2
"""A word that occurs no more often is taken for a name or a slip, in any script."""
WORD, LIGHT_WORD = 3, 1
"""Weights. Names, stock phrases and short clauses beside longer ones are light."""

_BATCH_BYTES = 1 << 19
_PAIR_BITS, _TABLE_BITS = 30, 20
_MIX = np.uint64(0x9E3779B97F4A7C15)
_CLAUSE_MARK = r"[\p{Terminal_Punctuation}\p{Ps}\p{Pe}\n\r\t<>|—…]"
_KIND = regex.compile(
    rf"(?P<mark>\p{{M}})|(?P<symbol>{_CLAUSE_MARK}|\p{{Extended_Pictographic}})"
    r"|(?P<unspaced>[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}])"
    r"|(?P<letter>[\p{L}\p{N}_@])"
)


class _WordsAndMarks(Tokenizer):
    """Words in their own case, and the marks that end clauses."""

    def attaches(self, character: str) -> bool:
        return False

    def kind(self, character: str) -> CharacterKind:
        match = _KIND.match(character)
        return match.lastgroup if match else "gap"


class _Lexicon(NamedTuple):
    """Each array has a value for every distinct token."""

    word: Array
    """A hash that ignores case."""
    ends_clause: Array
    ends_line: Array
    starts_quote: Array
    is_name: Array
    """Names and numbers: what a template's slots are filled with."""
    is_serial: Array
    """Numbers that occur once."""


class _Clauses(NamedTuple):
    """Some texts as a row of words, cut into clauses."""

    pairs: Array
    """For each word, a hash of it and the plain word before it; for a name, of it alone."""
    is_name: Array
    clause_words: Array
    clause_plain_words: Array
    clause_hashes: Array
    """Of the plain words only, so that `Dear Ann` and `Dear Bob` are one clause."""
    clause_texts: Array
    clause_quoted: Array
    texts: int


def gists(texts: Texts, counted: Array) -> Matrix:
    """The weights of the hashed word pairs that are left of each text when boilerplate is gone.

    A text has two rows, and the second holds what it quotes. Texts that are not `counted` have
    empty rows, and do not make their clauses common.
    """
    batches, documents = list(_batches(texts, counted)), int(counted.sum())
    few = min(FEW_TEXTS, max(documents // 5, 2))
    pair_uses = np.zeros(1 << _TABLE_BITS, np.int32)
    for batch in batches:
        np.add.at(pair_uses, _slots(batch.pairs), np.int32(1))
    is_stock = pair_uses > max(few, STOCK_SHARE * documents)
    rows = []
    for uses in _clause_uses(batches):
        batch = batches.pop(0)
        rows.append(_gists_of(batch, uses, few, is_stock[_slots(batch.pairs)]))
    weights, pairs, sizes = map(np.concatenate, zip(*rows, strict=True))
    return csr(weights, pairs, running_total(sizes).astype(np.int32), 1 << _PAIR_BITS)


def _gists_of(
    batch: _Clauses, uses: Array, few: int, is_stock: Array
) -> tuple[Array, Array, Array]:
    """The weights and pairs of a batch's rows, in order, and how many each row has."""

    def by_word(by_clause: Array) -> Array:
        return np.repeat(by_clause, batch.clause_words)

    texts, is_message = by_word(batch.clause_texts), _messages(batch)
    own = by_word(uses <= np.maximum(few, BOILERPLATE_RATIO * _rarest(batch, uses, is_message)))
    own &= ~_in_stock_run(is_stock, texts, own, batch.texts)
    is_light = is_stock | batch.is_name | ~by_word(is_message)
    rows = _parts(texts[own], by_word(batch.clause_quoted)[own], batch.texts)
    # One sort orders the rows, the pairs in each, and a repeated pair's heavier use first.
    packed = np.sort((rows.astype(np.int64) << _PAIR_BITS | batch.pairs[own]) << 1 | is_light[own])
    packed = packed[_changes(packed >> 1)]
    weights = np.where(packed & 1, np.int8(LIGHT_WORD), np.int8(WORD))
    pairs = (packed >> 1 & ((1 << _PAIR_BITS) - 1)).astype(np.int32)
    return weights, pairs, np.bincount(packed >> (_PAIR_BITS + 1), minlength=2 * batch.texts)


def _batches(texts: Texts, counted: Array) -> Iterator[_Clauses]:
    analyzer, table, numbered, done = _WordsAndMarks().analyzer(), StringTable(1 << 14), [], 0
    for shard in shards(texts, _BATCH_BYTES):
        tokens, bounds = analyzer.tokens(Strings.packed(*shard))
        lengths = np.diff(bounds)
        wanted = counted[done : done + len(lengths)]
        numbered.append((table.add(tokens)[np.repeat(wanted, lengths)], lengths * wanted))
        done += len(lengths)
    uses = np.zeros(table.size, np.int64)
    for numbers, _ in numbered:
        np.add.at(uses, numbers, 1)
    lexicon = _lexicon(table.strings().decode(), uses, int(counted.sum()))
    while numbered:
        yield _clauses(*numbered.pop(0), lexicon)


def _lexicon(tokens: list[str], uses: Array, documents: int) -> _Lexicon:
    folded = list(map(str.casefold, tokens))
    word = StringTable(len(tokens)).add(Strings.of(folded))
    word_uses = np.bincount(word, uses)[word]
    has_capital = np.fromiter(map(str.__ne__, tokens, map(str.lower, tokens)), bool, len(tokens))
    mostly_capital = np.bincount(word, uses * has_capital)[word] > word_uses / 2
    ends_clause, has_digit = np.zeros((2, len(tokens)), bool)
    is_mark, digit = regex.compile(_CLAUSE_MARK).match, re.compile(r"[\d@]").search
    for number in np.flatnonzero(~np.fromiter(map(str.isalpha, tokens), bool, len(tokens))):
        has_digit[number] = digit(tokens[number]) is not None
        ends_clause[number] = not has_digit[number] and is_mark(tokens[number]) is not None
    is_rare = word_uses <= max(FEW_TEXTS, NAME_SHARE * documents)
    return _Lexicon(
        word=_mixed(word.astype(np.uint64) + np.uint64(1)),
        ends_clause=ends_clause,
        ends_line=np.fromiter(map("\n".__eq__, tokens), bool, len(tokens)),
        starts_quote=np.fromiter(map(">".__eq__, tokens), bool, len(tokens)),
        is_name=((mostly_capital | has_digit) & is_rare) | (word_uses <= RARE_USES),
        is_serial=has_digit & (word_uses == 1),
    )


def _clauses(tokens: Array, lengths: Array, lexicon: _Lexicon) -> _Clauses:
    rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    is_mark, is_serial = lexicon.ends_clause[tokens], lexicon.is_serial[tokens]
    # Where most of a text is numbers, they are what it says.
    is_serial &= (np.bincount(rows[is_serial], minlength=len(lengths)) * 2 <= lengths)[rows]
    kept = np.flatnonzero(~(is_mark | is_serial))
    clauses = (np.cumsum(is_mark, dtype=np.int32) + rows)[kept]
    firsts = np.flatnonzero(_changes(clauses))
    lines = np.flatnonzero(np.roll(lexicon.ends_line[tokens], 1) | _changes(rows))
    line_openers = tokens[lines[lines.searchsorted(kept[firsts], "right") - 1]]
    tokens = tokens[kept]
    words, is_plain = lexicon.word[tokens], ~lexicon.is_name[tokens]
    plain = np.flatnonzero(is_plain)
    before = np.zeros_like(words)
    before[plain[1:]] = words[plain[:-1]] * (np.diff(clauses[plain]) == 0)
    pairs = _mixed(before * _MIX + words)
    return _Clauses(
        pairs=(pairs >> np.uint64(64 - _PAIR_BITS)).astype(np.int32),
        is_name=~is_plain,
        clause_words=np.diff(firsts, append=len(words)).astype(np.int32),
        clause_plain_words=np.add.reduceat(is_plain, firsts, dtype=np.int32),
        clause_hashes=np.add.reduceat(pairs * is_plain, firsts),
        clause_texts=rows[kept[firsts]],
        clause_quoted=lexicon.starts_quote[line_openers],
        texts=len(lengths),
    )


def _clause_uses(batches: list[_Clauses]) -> list[Array]:
    """For each batch, how often each of its clauses occurs in all of them."""
    hashes = [batch.clause_hashes for batch in batches]
    _, clause, uses = np.unique(np.concatenate(hashes), return_inverse=True, return_counts=True)
    return np.split(uses[clause], np.cumsum([len(some) for some in hashes[:-1]], dtype=int))


def _messages(batch: _Clauses) -> Array:
    """Which clauses are long enough to be what their text is about."""
    words = np.minimum(batch.clause_plain_words, MESSAGE_WORDS)
    longest = np.zeros(batch.texts, words.dtype)
    np.maximum.at(longest, batch.clause_texts, words)
    return words == longest[batch.clause_texts]


def _rarest(batch: _Clauses, uses: Array, is_message: Array) -> Array:
    """For each clause, the uses of the rarest message in its text."""
    rarest = np.full(batch.texts, uses.max(initial=0))
    np.minimum.at(rarest, batch.clause_texts[is_message], uses[is_message])
    return rarest[batch.clause_texts]


def _in_stock_run(is_stock: Array, rows: Array, own: Array, texts: int) -> Array:
    """Boilerplate that no punctuation sets apart, in texts that have something else to say."""
    starts = np.flatnonzero(~is_stock | _changes(rows))
    lengths = np.diff(starts, append=len(rows))
    in_run = is_stock & np.repeat(lengths > STOCK_RUN, lengths)
    says_more = np.bincount(rows[own & ~in_run], minlength=texts) >= MESSAGE_WORDS - 1
    return in_run & says_more[rows]


def _parts(rows: Array, quoted: Array, texts: int) -> Array:
    """Each word's row among the gists."""
    if not quoted.any():
        return 2 * rows
    sizes = np.bincount(2 * rows + quoted, minlength=2 * texts).reshape(texts, 2)
    return 2 * rows + (quoted & (sizes.min(1) >= PART_WORDS)[rows])


def _changes(values: Array) -> Array:
    """Which values differ from the one before. The first does."""
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes


def _slots(pairs: Array) -> Array:
    return pairs >> (_PAIR_BITS - _TABLE_BITS)


def _mixed(values: Array) -> Array:
    values = values * _MIX
    return (values ^ (values >> np.uint64(32))) * _MIX
