"""Encoding a corpus: each distinct text once, and none that the cache holds."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

import numpy as np

from tclf.base.arrays import Array
from tclf.base.errors import InputError, describe
from tclf.base.memory import require_memory
from tclf.base.progress import progress
from tclf.corpus.texts import Texts
from tclf.features.encoder import Encoder
from tclf.features.vector_cache import VectorCache, text_key
from tclf.features.workers import cores, in_order, thread_pool

T = TypeVar("T")
BATCH = 32
"""Texts in one call of an encoder that runs in threads."""
LONE_BATCH = 256
"""For any other, which may sort them by length or spread them over a GPU."""
SAVE_SECONDS = 2.0
"""An interrupted run loses no more work than this."""


def encode(encoder: Encoder, texts: Texts, cache: VectorCache, jobs: int | None) -> Array:
    """Text-by-facet-by-dimension, as float32."""
    places: dict[bytes, list[int]] = {}
    for row, text in enumerate(texts):
        places.setdefault(text_key(text), []).append(row)
    vectors = np.zeros((0, 1, 1), np.float32)
    with progress("Encoding texts", len(places)) as step:
        for key, facets in _each_vector(encoder, texts, places, cache, jobs):
            if not len(vectors):
                what = f"Encoding {len(texts):,} texts as {facets.size:,} numbers each"
                require_memory(len(texts) * facets.nbytes, what, "Use a sample of the texts.")
                vectors = np.empty((len(texts), *facets.shape), np.float32)
            if facets.shape != vectors.shape[1:]:
                raise InputError(
                    f"The encoder {encoder!r} gave vectors of {vectors[0].size:,} numbers, then of "
                    f"{facets.size:,}. Their length must not depend on the texts."
                )
            vectors[places[key]] = facets
            step.advance()
    return vectors


def facets_of(encoder: Encoder, texts: list[str]) -> Array:
    """One call of an encoder, which is someone else's code."""
    try:
        facets = np.asarray(encoder.facets(texts), np.float32)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The encoder {encoder!r} failed: {describe(error)}") from error
    if facets.ndim != 3 or len(facets) != len(texts) or not facets.size:
        shape = facets.shape[:1] + facets.shape[2:]
        raise InputError(
            f"The encoder {encoder!r} must give a row of numbers for each text, but for "
            f"{len(texts):,} texts it gave an array of shape {shape}."
        )
    if not np.isfinite(facets).all():
        text = texts[np.isfinite(facets).all((1, 2)).argmin()]
        raise InputError(f"The encoder {encoder!r} gave NaN or infinity for {text!r:.60}.")
    return facets


def _each_vector(
    encoder: Encoder,
    texts: Texts,
    places: dict[bytes, list[int]],
    cache: VectorCache,
    jobs: int | None,
) -> Iterator[tuple[bytes, Array]]:
    missing = []
    for keys in _batches(places, LONE_BATCH):
        cached = cache.load(keys)
        missing += [key for key in keys if key not in cached]
        yield from cached.items()
    wanted = np.zeros(len(texts), bool)
    wanted[[places[key][0] for key in missing]] = True
    batches = _batches(texts.where(wanted), BATCH if encoder.threaded else LONE_BATCH)
    unsaved: list[Array] = []
    saved, last_save, spent = 0, time.monotonic(), 0.0
    for facets, seconds in _in_turn(encoder, batches, cores(jobs)):
        start = saved + len(unsaved)
        yield from zip(missing[start : start + len(facets)], facets, strict=True)
        unsaved.extend(facets)
        spent += seconds
        done = saved + len(unsaved)
        if done == len(missing) or time.monotonic() - last_save > SAVE_SECONDS:
            cache.save(missing[saved:done], np.array(unsaved), spent)
            unsaved, saved, last_save, spent = [], done, time.monotonic(), 0.0


def _in_turn(
    encoder: Encoder, batches: Iterable[list[str]], workers: int
) -> Iterator[tuple[Array, float]]:
    def timed(batch: list[str]) -> tuple[Array, float]:
        began = time.perf_counter()
        return facets_of(encoder, batch), time.perf_counter() - began

    if not encoder.threaded:
        yield from map(timed, batches)
        return
    with thread_pool(workers) as pool:
        yield from in_order(pool, timed, batches, workers)


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
