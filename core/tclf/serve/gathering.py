"""Small requests that arrive together share one call of the model. None waits for company.

Most of the time for one short text is the fixed cost of a call.
"""

import asyncio
from itertools import islice
from typing import Any

from tclf.model.model import Model

Options = tuple[int | None, float | None, bool]
"""As `Model.records` takes them, after the texts."""
Records = list[dict[str, Any]]
Waiting = dict[Options, list[tuple[list[str], asyncio.Future[Records | None]]]]
"""The requests that have not been answered yet: each one's texts, and where its answer goes."""


async def gathered_records(
    waiting: Waiting, model: Model, texts: list[str], options: Options
) -> Records | None:
    """None if the shared call failed. Asking alone then shows whose text was at fault."""
    loop = asyncio.get_running_loop()
    if not waiting:
        loop.call_soon(_answer_all, waiting, model)  # After the requests that are ready now.
    answer: asyncio.Future[Records | None] = loop.create_future()
    waiting.setdefault(options, []).append((texts, answer))
    return await answer


def _answer_all(waiting: Waiting, model: Model) -> None:
    while waiting:
        options, requests = waiting.popitem()
        together = [text for texts, _ in requests for text in texts]
        try:
            records = iter(model.records(together, *options))
        except Exception:
            records = None
        for texts, answer in requests:
            own = None if records is None else list(islice(records, len(texts)))
            if not answer.cancelled():
                answer.set_result(own)
