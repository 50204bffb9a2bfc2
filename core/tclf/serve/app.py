"""The routes."""

import json
import logging
import traceback
from collections.abc import Callable
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from tclf.base.errors import InputError
from tclf.model.explaining import class_number
from tclf.model.model import Model
from tclf.serve.gathering import Waiting, gathered_records
from tclf.serve.messages import (
    MOST_CHARACTERS_EXPLAINED,
    MOST_TEXTS_EXPLAINED,
    ExplainQuery,
    Health,
    PredictQuery,
    PredictRecord,
    described,
    read_query,
    too_large,
    unprocessable,
)
from tclf.serve.watching import ServedModel

log = logging.getLogger("tclf")
_PAGE = Path(__file__).with_name("page")
_QUICK_TEXTS, _QUICK_CHARACTERS = 8, 4000
"""Up to this, handing a request to a thread would take longer than answering it."""
_SLOW_AT_ONCE = 4


def create_app(served: ServedModel, megabytes: float, most_texts: int) -> FastAPI:
    """A request may hold so many `megabytes`, and `most_texts`."""
    app = FastAPIOffline(
        title="tclf",
        version=version("tclf-text"),
        redoc_url=None,
        # Otherwise the page would send its address to a public validator.
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )
    threads = CapacityLimiter(_SLOW_AT_ONCE)
    waiting: Waiting = {}

    async def respond(texts: list[str], answer: Callable[[], Any]) -> Response:
        if _is_quick(texts):
            return _answered(answer)
        return await to_thread.run_sync(_answered, answer, limiter=threads)

    async def predict(request: Request) -> Response:
        """One record for each text, in order, as `tclf predict --format json` gives."""
        query, model = await read_query(request, PredictQuery, megabytes), served.model
        if len(query.texts) > most_texts:
            raise too_large(f"A request may hold {most_texts:,} texts. Send fewer at a time.")
        options = query.top_k, query.min_probability, query.explain
        if _is_quick(query.texts):
            records = await gathered_records(waiting, model, query.texts, options)
            if records is not None:
                return _json(records)
        return await respond(query.texts, lambda: model.records(query.texts, *options))

    # The plain route answers, with less overhead. FastAPI's, which comes second, describes it.
    app.add_route("/predict", predict, methods=["POST"], include_in_schema=False)
    app.post("/predict", response_model=list[PredictRecord], **described(PredictQuery))(predict)

    @app.post("/explain", **described(ExplainQuery))
    async def explain(request: Request) -> Response:
        """How a text's words add up to a class's score, as `tclf explain --format json` gives."""
        query, model = await read_query(request, ExplainQuery, megabytes), served.model
        texts = _texts_to_explain(query)
        return await respond(texts, lambda: _explained(model, query, texts))

    @app.get("/health")
    async def health() -> Health:
        """Answers only once a model is loaded and warm."""
        return served.health

    @app.get("/", include_in_schema=False)
    async def front_page() -> Response:
        return FileResponse(_PAGE / "index.html")

    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


def _is_quick(texts: list[str]) -> bool:
    return len(texts) <= _QUICK_TEXTS and sum(map(len, texts)) <= _QUICK_CHARACTERS


def _json(content: Any) -> Response:
    return Response(json.dumps(content), media_type="application/json")


def _texts_to_explain(query: ExplainQuery) -> list[str]:
    if (query.text is None) == (query.texts is None):
        raise unprocessable('Give either "text" or "texts".')
    texts = [query.text or ""] if query.texts is None else query.texts
    if len(texts) > MOST_TEXTS_EXPLAINED or sum(map(len, texts)) > MOST_CHARACTERS_EXPLAINED:
        raise too_large(
            f"At most {MOST_TEXTS_EXPLAINED} texts, of {MOST_CHARACTERS_EXPLAINED:,} characters "
            "in all, are explained at a time."
        )
    return texts


def _explained(model: Model, query: ExplainQuery, texts: list[str]) -> Any:
    number = None if query.label is None else class_number(model, query.label)
    records = [model.explain(text, number).record() for text in texts]
    return records[0] if query.texts is None else records


def _answered(answer: Callable[[], Any]) -> Response:
    try:
        return _json(answer())
    except InputError as error:
        raise unprocessable(str(error)) from None
    except Exception as error:
        # A plugin's message may quote the text, so only the place is logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        log.error(f"A request failed with {type(error).__name__} at:\n{place.rstrip()}")
        message = f"The model failed on this request, with {type(error).__name__}."
        raise HTTPException(HTTPStatus.INTERNAL_SERVER_ERROR, message) from None
