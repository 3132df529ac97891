"""A file of posts, in any format that Tonfall reads, as rows."""

import gzip
import io
import json
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from models import TonfallError
from worker.posts.payloads import LARGEST_RECORD, opens_as_json
from worker.posts.post import Fields, Unreadable
from worker.posts.rows import Row
from worker.posts.tables import delimited_rows, sheet_rows

_ARRAY = re.compile(r'\s*(?:window\.YTD\.[\w.]+\s*=\s*)?\[(?=\s*(?:[{"\]]|$))').match
_BETWEEN_ITEMS = re.compile(r"[\s,]*").match
_UNDECODED = re.compile("[\udc80-\udcff]").search
_SAVE_AS_UTF8 = "save it as UTF-8, or name its encoding with --encoding"


@dataclass(frozen=True)
class PostFile:
    """`-` is standard input. The name's ending gives the format, unless `format` does."""

    path: Path
    fields: Fields = Fields()  # noqa: RUF009
    encoding: str | None = None
    format: str | None = None

    def __iter__(self) -> Iterator[Row]:
        try:
            with ExitStack() as stack:
                piped = str(self.path) == "-"
                file: IO[bytes] = stack.enter_context(
                    open(0 if piped else self.path, "rb", closefd=not piped)
                )
                if cast(io.BufferedReader, file).peek(2).startswith(b"\x1f\x8b"):
                    file = cast(IO[bytes], gzip.GzipFile(fileobj=file))
                yield from self._rows(file)
        except OSError as error:
            raise TonfallError(f"Cannot read {self.path}: {error.strerror or error}.") from error
        except (TonfallError, EOFError, zlib.error, UnicodeError, LookupError) as error:
            raise TonfallError(f"Cannot read {self.path}: {error}.") from error

    def _rows(self, file: IO[bytes]) -> Iterator[Row]:
        kind = self.format or Path(self.path.name.lower().removesuffix(".gz")).suffix[1:]
        if kind in ("xlsx", "xlsm", "xls", "ods"):
            return sheet_rows(io.BytesIO(file.read()), self.fields)
        if self.encoding is None and b"\0" in cast(io.BufferedReader, file).peek(16)[:16]:
            raise TonfallError(f"it is not UTF-8 text: {_SAVE_AS_UTF8}")
        text = io.TextIOWrapper(file, self.encoding or "utf-8-sig", "surrogateescape")
        if kind in ("csv", "tsv", "tab"):
            return delimited_rows(_checked(text), self.fields, tabs=kind != "csv")
        return _records(text, kind)


def _checked(text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(text, 1):
        if not line.isascii() and _UNDECODED(line):
            raise TonfallError(f"line {number} is not UTF-8: {_SAVE_AS_UTF8}")
        yield line


def _records(text: IO[str], kind: str) -> Iterator[Row]:
    """One record a line, unless the first line opens a larger JSON document."""
    number, first = 0, True
    read = _json_record if kind in ("json", "jsonl", "ndjson", "js") else _encoded
    while line := text.readline(LARGEST_RECORD + 1):
        number += 1
        if line.isspace():
            continue
        if first and _opens_document(line, kind):
            yield from _items(line + text.read(), number)
            return
        first = False
        yield Row(number, number, read(line.removesuffix("\n")))
        while len(line) > LARGEST_RECORD and not line.endswith("\n"):
            line = text.readline(LARGEST_RECORD + 1)


def _opens_document(line: str, kind: str) -> bool:
    opening = line.removeprefix("\ufeff").strip()
    if kind in ("json", "js"):
        return bool(_ARRAY(opening)) or opening == "{" or opening.endswith((",", "{", "["))
    return opening in ("{", "[") or opening.replace(" ", "").startswith(
        ('[{"', "[{\n", "window.YTD")
    )


def _encoded(record: str) -> bytes | Unreadable:
    try:
        return record.encode()
    except UnicodeEncodeError:
        return Unreadable("not_utf8", f"not UTF-8: {_SAVE_AS_UTF8}")


def _json_record(source: str) -> bytes | Unreadable:
    """In a JSON file, a string is a post's text, and bare text is a mistake."""
    value = _encoded(f'{{"text":{source}}}' if source.startswith('"') else source)
    if isinstance(value, bytes) and not opens_as_json(value.removeprefix(BOM_UTF8)):
        return Unreadable("bad_json", "neither a JSON object nor a JSON string")
    return value


def _items(document: str, line: int) -> Iterator[Row]:
    """The items of an array, or documents one after another, each with its line."""
    document = document.removeprefix("\ufeff")
    decode = json.JSONDecoder(strict=False).raw_decode
    array = _ARRAY(document)
    at, counted, number = array.end() if array else 0, 0, 0
    while gap := _BETWEEN_ITEMS(document, at):
        start = gap.end()
        line, counted = line + document.count("\n", counted, start), start
        if array and document[start : start + 1] == "]":
            array = _ARRAY(document, start + 1)  # pages of a timeline, one after another
            at = array.end() if array else start + 1 + document.startswith(";", start + 1)
            continue
        if start == len(document) and not array:
            return
        try:
            _, at = decode(document, start)
        except (ValueError, RecursionError) as error:
            raise TonfallError(f"the JSON is broken or cut off from line {line} on") from error
        yield Row(line, number := number + 1, _json_record(document[start:at]))
