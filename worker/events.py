"""The event. This one definition gives the type checks, the JSON Schema and the validation."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, TypedDict

import orjson
from pydantic import TypeAdapter

from models import Category, Highlight


class Source(TypedDict):
    """The input record. Events with the same source and id are one event, delivered twice."""

    topic: str
    partition: int
    offset: int


class Event(TypedDict):
    """A post and its verdict. `score` is the probability of OFFENSE."""

    schema_version: Literal[1]
    id: str
    status: Literal["labeled", "empty"]
    text: str
    created_at: str | None
    german: bool
    label: Literal["OFFENSE", "OTHER"] | None
    score: float | None
    category: Category | None
    category_scores: dict[Category, float] | None
    explicitness: Literal["EXPLICIT", "IMPLICIT"] | None
    implicit_score: float | None
    highlights: tuple[Highlight, ...]
    model: str
    source: Source | None


@cache
def _adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


def parse_event(data: bytes) -> Event:
    """Raises `ValueError` for anything that is not an event."""
    return _adapter().validate_json(data)


def json_lines(items: Iterable[object]) -> bytes:
    # Appending frees each line at once; orjson gives every one a buffer of some kilobytes.
    lines = bytearray()
    for item in items:
        lines += orjson.dumps(item, option=orjson.OPT_APPEND_NEWLINE)
    return bytes(lines)


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_adapter().json_schema()}
