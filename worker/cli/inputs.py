"""The rows that a command was given, and the report of those that cannot be read."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from queue import Queue

import typer

from models import TonfallError
from worker.cli.terminal import complain
from worker.posts.files import PostFile
from worker.posts.post import Fields, Unreadable
from worker.posts.rows import Row


def given_rows(
    texts: list[str] | None,
    file: Path | None,
    fields: Fields,
    encoding: str | None,
    form: str | None,
) -> Iterable[Row | None]:
    """`None` marks a pause in standard input: what came so far should be answered now."""
    if texts and file:
        raise TonfallError("Give texts or --file, not both.")
    if texts:
        return [Row(number, number, os.fsencode(text)) for number, text in enumerate(texts, 1)]
    if file is None and sys.stdin.isatty():
        raise TonfallError("Give texts, or a file with --file.")
    rows = PostFile(file or Path("-"), fields, encoding, form)
    return _with_pauses(rows) if str(rows.path) == "-" and not sys.stdin.seekable() else rows


def _with_pauses(rows: Iterable[Row]) -> Iterator[Row | None]:
    queue: Queue[Row | Exception | None] = Queue(5000)

    def read() -> None:
        try:
            for row in rows:
                queue.put(row)
            queue.put(None)
        except Exception as error:
            queue.put(error)

    threading.Thread(target=read, daemon=True).start()
    while (item := queue.get()) is not None:
        if isinstance(item, Exception):
            raise item
        yield item
        if queue.empty():
            yield None


class Rejections:
    """Reports each bad row as it comes, and fails the command once the rest are done."""

    def __init__(self, file: Path | None) -> None:
        self._place, self._count = f"{file}, line" if file else "line", 0

    def add(self, row: Row, error: Unreadable) -> None:
        self._count += 1
        complain(f"{self._place} {row.line}: {error}")

    def finish(self) -> None:
        if self._count:
            complain(f"{self._count} of the rows could not be read.")
            raise typer.Exit(1)
