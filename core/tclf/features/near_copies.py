"""Groups of texts that are copies, or nearly so. docs/audit.md describes the method."""

from itertools import starmap

import numpy as np

from tclf.base.arrays import Array, Matrix
from tclf.corpus.texts import Texts
from tclf.features.gists import WORD, gists

ALIKE = 0.7
"""Two gists are linked if they share this much of their union."""
CONTAINED = {6: 0.75, 25: 0.5}
"""Or if they share so many words, and those are so much of the shorter one."""
FULL_OF_COPIES, STRAY_WORDS, STRAY_SHARE = 0.25, 2.5, 0.5
"""Where this share of the texts are linked, one that is not needs less to be thought a copy."""
LONGEST_CHAIN = 30
"""A larger group keeps only its closer links, and so falls apart unless it is of true copies."""
CLOSER = (0.5, 0.7, 0.85)
QUOTE_DISCOUNT = 0.6
"""In such a group, a link through what a text only quotes goes before others."""
LARGEST_SHARE, SMALL_GROUP = 0.05, 5
"""A form that fills more of a corpus than this will come again, so it may be in every fold."""

_SKETCH, _AGREEING = 16, 3
_BLOCK_ENTRIES = 1 << 21


def near_copies(texts: Texts, text_ids: Array) -> Array:
    """For each text, the first row of its group. Texts with equal `text_ids` are always in one."""
    _, firsts, distinct = np.unique(text_ids, return_index=True, return_inverse=True)
    if len(firsts) < 2:
        return firsts[distinct]
    counted = np.zeros(len(texts), bool)
    counted[firsts] = True
    links, likeness = _links(gists(texts, counted))
    largest = max(SMALL_GROUP, LARGEST_SHARE * len(firsts))
    chain = min(LONGEST_CHAIN, largest)
    groups = _components(links, len(texts))
    # Each step cuts the links that are less alike than `least`, in groups larger than `most`.
    steps = [*((chain, least) for least in CLOSER), (largest, 1.0), (largest, np.inf)]
    for most, least in steps:
        too_large = (np.bincount(groups) > most)[groups[links[0]]]
        if (cut := too_large & (likeness < least)).any():
            links, likeness = links[:, ~cut], likeness[~cut]
            groups = _components(links, len(texts))
    return groups[firsts[distinct]]


def _links(gist: Matrix) -> tuple[Array, Array]:
    """Linked texts, as a column of two for each link, and how alike each pair is."""
    first, second = _candidates(gist)
    lengths = np.diff(gist.indptr)
    shared, shorter, union = np.zeros((3, len(first)))
    for block in _blocks(lengths[first] + lengths[second]):
        one, other = gist[first[block]], gist[second[block]]
        sizes = np.array([_size(one), _size(other)])
        shared[block] = _size(one.minimum(other))
        shorter[block], union[block] = sizes.min(0), sizes.sum(0) - shared[block]

    def match(words: float, share: float) -> Array:
        return (shared >= words * WORD) & (shared >= share * shorter)

    likeness, (texts, is_quote) = shared / union, np.divmod([first, second], 2)
    linked = np.any([likeness >= ALIKE, *starmap(match, CONTAINED.items())], axis=0)
    has_link = np.bincount(texts[:, linked].ravel(), minlength=len(lengths) // 2) > 0
    if has_link.sum() >= FULL_OF_COPIES * np.count_nonzero(lengths[::2]):
        linked |= match(STRAY_WORDS, STRAY_SHARE) & ~has_link[texts].all(0)
    likeness[is_quote.any(0)] *= QUOTE_DISCOUNT
    return texts[:, linked], likeness[linked]


def _size(gist: Matrix) -> Array:
    return np.asarray(gist.sum(axis=1)).ravel()


def _candidates(gist: Matrix) -> tuple[Array, Array]:
    """Pairs that agree in several min-hashes, among neighbours when sorted from each hash on."""
    rows = np.flatnonzero(np.diff(gist.indptr))
    sketches = _sketches(gist, rows)
    brief, found = sketches.astype(np.uint16), []
    for turn in range(_SKETCH):
        keys = sketches[:, turn].astype(np.uint64)
        for step in 1, 2:
            keys = keys << np.uint64(16) | brief[:, (turn + step) % _SKETCH]
        order = np.argsort(keys, kind="stable")
        touching = np.flatnonzero(np.diff(keys[order] >> np.uint64(32)) == 0)
        one, other = order[touching], order[touching + 1]
        close = (brief.take(one, 0) == brief.take(other, 0)).sum(1, dtype=np.int8) >= _AGREEING
        found.append((np.minimum(one, other) * len(rows) + np.maximum(one, other))[close])
    pairs = np.sort(np.concatenate(found))
    first, second = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], max(len(rows), 1))
    return rows[first], rows[second]


def _sketches(gist: Matrix, rows: Array) -> Array:
    # RandomState's stream is frozen, so the groups are the same with every NumPy.
    multipliers = np.random.RandomState(0).randint(1 << 32, size=_SKETCH, dtype=np.uint32) | 1
    sketches = np.empty((len(rows), _SKETCH), np.uint32)
    starts, ends = gist.indptr[rows], gist.indptr[rows + 1]
    for block in _blocks(ends - starts):
        entries = slice(starts[block][0], ends[block][-1])
        pairs = gist.indices[entries].astype(np.uint32)
        # Light pairs sort last, or most candidates would share nothing but stock phrases.
        lightness = (gist.data[entries] < WORD).astype(np.uint32) << 31
        for turn, multiplier in enumerate(multipliers):
            hashes = pairs * multiplier >> 1 | lightness
            sketches[block, turn] = np.minimum.reduceat(hashes, starts[block] - entries.start)
    return sketches


def _blocks(sizes: Array) -> list[slice]:
    """Runs of items whose sizes add up to little memory."""
    starts = np.flatnonzero(np.diff(np.cumsum(sizes) // _BLOCK_ENTRIES, prepend=-1)).tolist()
    return list(map(slice, starts, [*starts[1:], len(sizes)]))


def _components(links: Array, documents: int) -> Array:
    """The first row of each text's. SciPy's graphs take a twentieth of a small run to import."""
    roots = np.arange(documents)
    while ((first := roots[links[0]]) != (second := roots[links[1]])).any():
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while ((above := roots[roots]) != roots).any():
            roots = above
    return roots
