"""CSV, TSV and Excel sheets, as people save them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

from models import TonfallError
from worker.posts.payloads import LARGEST_RECORD
from worker.posts.post import Fields, Post, Unreadable, make_post
from worker.posts.rows import Row, column_key

_HEADER_WITHIN = 30
_OTHER_TEXT_NAMES = (
    "tweet",
    "tweet_text",
    "content",
    "body",
    "comment",
    "comment_text",
    "message",
    "post",
    "kommentar",
    "beitrag",
    "nachricht",
    "inhalt",
)
_ID_NAMES = ("id_str", "id", "tweet_id", "post_id", "comment_id")
_DATE_NAMES = ("created_at", "createdat", "timestamp", "date", "datum")
_NO_DELIMITER = "\x1f"
_POINT_ZERO = re.compile(r"^(\d{1,15})\.0$")

Cells = Sequence[Any]


def _text_names(fields: Fields) -> list[Sequence[str]]:
    """Groups of names for the text column, the surest first."""
    return (
        [[column_key(fields.text)]] if fields.text else [["full_text"], ["text"], _OTHER_TEXT_NAMES]
    )


def _names_text(cells: Cells, fields: Fields) -> bool:
    return not set(map(column_key, cells)).isdisjoint(chain(*_text_names(fields)))


def _no_header(fields: Fields) -> TonfallError:
    return TonfallError(
        f"no column is named {fields.text or 'text'!r} in lines 1 to {_HEADER_WITHIN}: add a "
        "header, or name the column with --text-field"
    )


def delimited_rows(lines: Iterator[str], fields: Fields, tabs: bool) -> Iterator[Row]:
    """The header is the widest early line that names the text column; it sets the delimiter."""
    csv.field_size_limit(LARGEST_RECORD)
    head = list(islice(lines, _HEADER_WITHIN))
    if not any(map(str.strip, head)):
        return
    headers = [
        (at, delimiter, cells)
        for at, line in enumerate(head)
        for delimiter in "\t,;|"
        for cells in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        if _names_text(cells, fields)
    ]
    if not headers:
        raise _no_header(fields)
    at, delimiter, header = max(headers, key=lambda found: len(found[2]))
    rest = chain(head[at + 1 :], lines)
    # In a single column, a comma is part of the text whether or not it was quoted.
    delimiter = delimiter if len(header) > 1 else _NO_DELIMITER
    bare_quotes = delimiter == "\t" or (tabs and len(header) == 1)
    records = _records(rest, at + 2, delimiter, f"{delimiter} " in head[at], bare_quotes)
    yield from _rows(header, records, fields)


def _records(
    lines: Iterator[str], line: int, delimiter: str, padded: bool, bare_quotes: bool
) -> Iterator[tuple[int, Cells | Unreadable]]:
    """A stray quote costs its own line only: the lines that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while text := (again.popleft() if again else next(lines, "")):
            taken.append(text)
            yield text

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, strict=True, skipinitialspace=padded
            ):
                yield line, cells
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            stray = Unreadable("bad_row", 'a quote is not closed; write "" inside a quoted cell')
            yield line, taken[0].rstrip("\n").split("\t") if bare_quotes else stray
            again.extendleft(reversed(taken[1:]))
            line += 1
            taken.clear()


def sheet_rows(file: IO[bytes], fields: Fields) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(file)
        sheets = {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise TonfallError(f"not a readable workbook ({error})") from error
    found = {}
    for name, rows in sheets.items():
        if headers := [
            at for at, row in enumerate(rows[:_HEADER_WITHIN]) if _names_text(row, fields)
        ]:
            found[name] = max(headers, key=lambda at: sum(cell != "" for cell in rows[at]))
    if not found:
        raise _no_header(fields)
    if len(found) > 1:
        raise TonfallError(f"the sheets {list(found)} all hold posts: save the one you mean alone")
    [(name, at)] = found.items()
    yield from _rows(sheets[name][at], enumerate(sheets[name][at + 1 :], at + 2), fields)


def _column(names: list[str], wanted: Iterable[Sequence[str]]) -> str | None:
    for group in wanted:
        found = [name for name in names if name in group]
        if len(found) > 1:
            raise TonfallError(
                f"the columns {found} could each be meant: rename one, or choose with "
                "--text-field or --id-field"
            )
        if found:
            return found[0]
    return None


def _rows(
    header: Cells, records: Iterable[tuple[int, Cells | Unreadable]], fields: Fields
) -> Iterator[Row]:
    names = [column_key(cell) for cell in header]
    text = _column(names, _text_names(fields)) or ""
    identity = _column(names, [[column_key(fields.id)]] if fields.id else [[n] for n in _ID_NAMES])
    date = next((name for name in _DATE_NAMES if name in names), None)
    if fields.id and not identity:
        raise TonfallError(f"no column is named {fields.id!r}: check --id-field")
    number = 0
    for line, cells in records:
        if isinstance(cells, Unreadable):
            yield Row(line, number := number + 1, cells)
        elif any(str(cell).strip() for cell in cells) and (len(cells) < 2 or cells != header):
            named = dict(zip(names, cells, strict=False))
            value: Post | Unreadable
            try:
                if text not in named or any(map(str.strip, cells[len(names) :])):
                    raise Unreadable("bad_row", f"{len(cells)} cells under {len(names)} columns")
                raw_id = named.get(identity) if identity else None
                raw_id = (
                    _POINT_ZERO.sub(r"\1", raw_id.strip()) if isinstance(raw_id, str) else raw_id
                )
                value = make_post(raw_id, _as_text(named[text]), named.get(date) if date else None)
            except Unreadable as error:
                value = error
            yield Row(line, number := number + 1, value, named)


def _as_text(cell: Any) -> str:
    """A sheet holds the post `2019` as a number."""
    whole = isinstance(cell, float) and cell.is_integer()
    return str(int(cell) if whole else cell).replace("\r\n", "\n")
