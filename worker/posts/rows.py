"""One record of a file, whatever the file's format."""

from typing import Any, NamedTuple

from worker.posts.payloads import parse_json
from worker.posts.post import Post, Unreadable, dig

Value = bytes | Post | Unreadable | None
"""A record as Kafka would hold it, or what a table's row already came to."""


class Row(NamedTuple):
    line: int
    number: int
    """The id of a post that has none: its line, or in tables and arrays its place among them."""
    value: Value
    cells: dict[str, Any] | None = None

    def column(self, name: str) -> Any:
        """A cell by its column's name, or a JSON field by its path."""
        if self.cells is not None:
            return self.cells.get(column_key(name))
        try:
            return dig(parse_json(self.value), name) if isinstance(self.value, bytes) else None
        except Unreadable:
            return None


def column_key(name: object) -> str:
    """`Created At` and `created_at` name the same column."""
    return "_".join(str(name).strip("\ufeff").casefold().replace("-", " ").split())
