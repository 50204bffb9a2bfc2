"""The leading words of a long stream of texts, on all the cores."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from tclf.base.arrays import Array
from tclf.runtime.model import PortableModel, batches

SECONDS_BEFORE_PROCESSES = 1.5
"""About what starting them costs."""
Piece = tuple[list[str], Array]
Words = list[list[str]]


@contextmanager
def word_finder(
    model: PortableModel, jobs: int | None
) -> Iterator[Callable[[list[str], Array], Words]]:
    """Gives `model.leading_words`, which moves to all the cores once it has proved slow."""
    # Words come from the views alone, so no encoder need travel to the other processes.
    find = partial(_leading_words, PortableModel(model.classes, model.views, model.intercept))
    spent, spread = 0.0, None

    def leading_words(texts: list[str], numbers: Array) -> Words:
        nonlocal spent, spread
        found, pieces = Words(), ((texts[rows], numbers[rows]) for rows in batches(texts))
        while spent < SECONDS_BEFORE_PROCESSES:
            if (piece := next(pieces, None)) is None:
                return found
            began = time.perf_counter()
            found += find(piece)
            spent += time.perf_counter() - began
        if spread is None:
            from tclf.features.workers import cores, process_map

            spread = stack.enter_context(process_map(find, cores(jobs)))
        return found + [words for part in spread(pieces) for words in part]

    with ExitStack() as stack:
        yield leading_words


def _leading_words(model: PortableModel, piece: Piece) -> Words:
    return model.leading_words(*piece)
