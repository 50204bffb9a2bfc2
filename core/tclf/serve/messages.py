"""What the service accepts and answers. These classes also make its OpenAPI description."""

import asyncio
import json
from http import HTTPStatus
from typing import Any, TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.requests import ClientDisconnect

MOST_RANKS = 100
MOST_TEXTS_EXPLAINED, MOST_CHARACTERS_EXPLAINED = 100, 200_000
SECONDS_FOR_A_BODY = 60
_TOO_LARGE, _UNPROCESSABLE = 413, 422  # Their names in HTTPStatus vary with Python's version.
_LONGEST_MESSAGE = 300
_EXAMPLE = "I was charged twice"

ClassName = str | int | float | bool
Query = TypeVar("Query", bound=BaseModel)


class PredictQuery(BaseModel):
    model_config = ConfigDict(
        strict=True, extra="forbid", json_schema_extra={"examples": [{"texts": [_EXAMPLE]}]}
    )

    texts: list[str] = Field(fail_fast=True)
    top_k: int | None = Field(None, ge=1, le=MOST_RANKS, description="Lists the likeliest classes.")
    min_probability: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Gives no label that is less likely; by default the stored threshold.",
    )
    explain: bool = Field(False, description="Adds the leading words.")


class ExplainQuery(BaseModel):
    model_config = ConfigDict(
        strict=True, extra="forbid", json_schema_extra={"examples": [{"text": _EXAMPLE}]}
    )

    text: str | None = Field(None, description="One text, answered with one record.")
    texts: list[str] | None = Field(None, fail_fast=True, description="Answered with a list.")
    label: ClassName | None = Field(
        None, description="The class to explain; by default the likeliest."
    )


class RankedClass(BaseModel):
    label: ClassName
    probability: float


class PredictRecord(BaseModel):
    label: ClassName | list[ClassName] | None = Field(
        description="Null where the model abstains, and a list from a multi-label model."
    )
    probability: float | list[float]
    top: list[RankedClass] = Field([], description="Only with `top_k`.")
    words: list[str] = Field([], description="Only with `explain`.")


class Health(BaseModel):
    status: str
    model: str = Field(description="The file's name.")
    sha256: str = Field(description="Of the file that is being served.")
    loaded: str = Field(description="When it was loaded.")
    classes: list[ClassName]
    multilabel: bool
    reload_error: str | None = Field(description="Why the file now on disk is not being served.")


class Refusal(BaseModel):
    detail: str


def too_large(message: str) -> HTTPException:
    return HTTPException(_TOO_LARGE, message)


def unprocessable(message: str) -> HTTPException:
    return HTTPException(_UNPROCESSABLE, message[:_LONGEST_MESSAGE])


def described(query: type[BaseModel]) -> dict[str, Any]:
    """A route's options for OpenAPI, since `read_query` takes the body out of FastAPI's hands."""
    content = {"application/json": {"schema": query.model_json_schema()}}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
        "responses": {
            HTTPStatus.BAD_REQUEST.value: {"model": Refusal, "description": "Not JSON"},
            _TOO_LARGE: {"model": Refusal, "description": "Past a limit"},
            _UNPROCESSABLE: {"model": Refusal, "description": "A missing or wrong field"},
        },
    }


async def read_query(request: Request, query: type[Query], megabytes: float) -> Query:
    """FastAPI would read a body of any size, and send a faulty one back whole."""
    body = await _body(request, megabytes)
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"The body is not JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise unprocessable('Send a JSON object, such as {"texts": ["a text"]}.')
    if unknown := next((name for name in fields if name not in query.model_fields), None):
        raise unprocessable(f"Unknown field {unknown[:40]!a}. Use {', '.join(query.model_fields)}.")
    try:
        return query.model_validate(fields)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        raise unprocessable(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None


async def _body(request: Request, megabytes: float) -> bytearray:
    most = megabytes * 2**20
    body, declared = bytearray(), int(request.headers.get("content-length", 0))
    if declared <= most:
        try:
            async with asyncio.timeout(SECONDS_FOR_A_BODY):
                async for piece in request.stream():
                    body += piece
                    if len(body) > most:
                        break
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "The body never arrived.") from None
    if max(declared, len(body)) > most:
        raise too_large(f"A request may hold {megabytes:g} MB. Send fewer texts at a time.")
    return body
