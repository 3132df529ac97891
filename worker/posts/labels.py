"""A user's own decisions about posts."""

from collections.abc import Iterator
from typing import Any

from models import CATEGORIES, TonfallError
from worker.pipeline import posts_in
from worker.posts.files import PostFile
from worker.posts.post import Unreadable
from worker.posts.rows import Row

_OFFENSIVE = dict.fromkeys(
    ["OFFENSE", "OFFENSIVE", "1", "1.0", "TRUE", "YES", "JA", "WAHR", *CATEGORIES], True
) | dict.fromkeys(["OTHER", "0", "0.0", "FALSE", "NO", "NEIN", "FALSCH"], False)
_CATEGORY = {"OTHER": None} | {category: category for category in CATEGORIES}
_IMPLICIT = {"OTHER": None, "IMPLICIT": True, "EXPLICIT": False}


def _word(row: Row, column: str) -> str:
    value = row.column(column)
    return "" if value is None else str(value).strip().upper()


def _lookup(row: Row, column: str, known: dict[str, Any], choices: str) -> Any:
    word = _word(row, column)
    if word and word not in known:
        raise TonfallError(f"Line {row.line}: unknown {column} {word[:40]!r}; use {choices}.")
    return known.get(word)


def offensive(row: Row, column: str) -> bool | None:
    """`None` where the user has not decided."""
    return _lookup(row, column, _OFFENSIVE, "OFFENSE or OTHER, or 1 or 0")  # type: ignore[no-any-return]


def labelled_posts(
    file: PostFile, column: str
) -> Iterator[tuple[str, bool, str | None, bool | None]]:
    """Each post's text, whether it is offensive, its category, and whether it is implicit."""
    for row in file:
        posts = posts_in(row.value, file.fields)
        if isinstance(posts, Unreadable):
            raise TonfallError(f"{file.path}, line {row.line}: {posts}.")
        label = offensive(row, column)
        if posts and label is None:
            raise TonfallError(
                f"{file.path}, line {row.line}: nothing in the column {column!r}; "
                "fill it, or name another with --labels."
            )
        category = _lookup(row, "category", _CATEGORY, ", ".join(CATEGORIES))
        category = category or _CATEGORY.get(_word(row, column))
        implicit = _lookup(row, "explicitness", _IMPLICIT, "IMPLICIT or EXPLICIT")
        for post in posts:
            yield (post.text, True, category, implicit) if label else (post.text, False, None, None)
