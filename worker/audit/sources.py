"""What an audit reads."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple, Protocol

from models import TonfallError, file_hash
from worker.pipeline import Origin
from worker.posts.files import PostFile
from worker.posts.rows import Row, Value


class Item(NamedTuple):
    value: Value
    origin: Origin
    row: Row
    timestamp_ms: int | None = None


class Source(Protocol):
    def request(self) -> dict[str, Any]:
        """What was asked for. An interrupted audit resumes only if this is the same."""

    def survey(self) -> dict[str, Any]:
        """The input as it stands now, fixed for the rest of the audit. May hold `warnings`."""

    def read(self, survey: dict[str, Any], done: int, last: Origin | None) -> Iterator[Item]:
        """The records after the first `done`, of which `last` was the last."""


class FileSource:
    def __init__(self, file: PostFile) -> None:
        if not file.path.is_file():
            raise TonfallError(f"{file.path} is not a file: an audit needs one that it can hash.")
        self._file = file
        self._facts = {"file": file.path.name, "sha256": file_hash(file.path)}

    def request(self) -> dict[str, Any]:
        return self._facts | {"encoding": self._file.encoding, "format": self._file.format}

    def survey(self) -> dict[str, Any]:
        return {}

    def read(self, survey: dict[str, Any], done: int, last: Origin | None) -> Iterator[Item]:
        return (Item(row.value, row.number, row) for row in islice(self._file, done, None))
