"""Small requests that arrive together share one call of the model. None waits for company."""

import asyncio
from collections import defaultdict
from itertools import islice
from typing import Any

from tclf.serve.watching import WatchedFile

Options = tuple[int | None, float | None, bool]
"""As `Model.records` takes them, after the texts."""
Records = list[dict[str, Any]]


class Gatherer:
    """Most of the time for one short text is the fixed cost of a call."""

    def __init__(self, watched: WatchedFile) -> None:
        self._watched = watched
        self._waiting = defaultdict[Options, list[tuple[list[str], asyncio.Future]]](list)

    async def records(self, texts: list[str], options: Options) -> Records | None:
        """None if the shared call failed. Asking alone then shows whose text was at fault."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._answer_all)  # It runs after the requests that are ready now.
        answer: asyncio.Future[Records | None] = loop.create_future()
        self._waiting[options].append((texts, answer))
        return await answer

    def _answer_all(self) -> None:
        while self._waiting:
            options, requests = self._waiting.popitem()
            together = [text for texts, _ in requests for text in texts]
            try:
                records = iter(self._watched.current.model.records(together, *options))
            except Exception:
                records = None
            for texts, answer in requests:
                own = None if records is None else list(islice(records, len(texts)))
                if not answer.cancelled():
                    answer.set_result(own)
