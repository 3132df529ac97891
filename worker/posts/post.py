"""A post, and the reasons why a record may hold none."""

import re
from typing import Any, NamedTuple

from worker.posts.dates import utc

LONGEST_TEXT = 100_000
_ROUNDED_ID = re.compile(r"\d[.,]\d+[eE]\+\d+").fullmatch


class Post(NamedTuple):
    id: str | None
    text: str
    created_at: str | None


class Fields(NamedTuple):
    """Where a user's own format keeps the text and the id: dotted paths, or column names."""

    text: str | None = None
    id: str | None = None


class Unreadable(Exception):  # noqa: N818
    """`cause` is a short name to count by. The message explains it, and holds no user text."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


def make_post(identity: Any, text: Any, created_at: Any = None) -> Post:
    """Check raw field values. A date that cannot be read costs only the date."""
    if type(text) is not str:
        raise Unreadable("bad_text", "the text is not a string")
    if len(text) > LONGEST_TEXT:
        raise Unreadable(
            "too_long", f"the text has {len(text):,} characters, over {LONGEST_TEXT:,}"
        )
    if identity is not None and not (type(identity) is str and identity.isalnum()):
        identity = _id(identity)
    return Post(identity, text, None if created_at is None else utc(created_at))


def _id(value: Any) -> str | None:
    if type(value) is float and abs(value) < 1e15:
        return str(int(value) if value.is_integer() else value)
    if type(value) is float or (type(value) is str and _ROUNDED_ID(value)):
        raise Unreadable("bad_id", "the id was rounded to a float; store it as text")
    if type(value) not in (str, int):
        raise Unreadable("bad_id", "the id is neither a string nor a number")
    return str(value) or None


def dig(document: Any, path: str) -> Any:
    """The value at a dotted path, or `None`. Numbers index lists."""
    if isinstance(document, dict) and path in document:
        return document[path]
    for step in path.split("."):
        if isinstance(document, list) and step.isdecimal() and int(step) < len(document):
            document = document[int(step)]
        elif isinstance(document, dict):
            document = document.get(step)
        else:
            return None
    return document
