"""Events as a CSV file in which no post can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from worker.events import Event

COLUMNS = (
    "id",
    "created_at",
    "status",
    "german",
    "label",
    "score",
    "category",
    "explicitness",
    "implicit_score",
    "text",
    "highlights",
)

# Excel in German splits at semicolons and line breaks whatever the quotes say, so a formula can
# also start after one of those.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \u00a0\ufeff\"]*[=+\-@＝＋－＠])|^(?=[\t\r\n])")


def _csv(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue().encode()


def header() -> bytes:
    """With a byte-order mark, without which Excel garbles umlauts."""
    return "\ufeff".encode() + _csv([COLUMNS])


def rows(events: Iterable[Event]) -> bytes:
    def cells(event: Event) -> list[Any]:
        values: dict[str, Any] = {
            **event,
            "highlights": ", ".join(h["text"] for h in event["highlights"]),
        }
        for name in ("id", "text", "highlights"):
            values[name] = _FORMULA.sub("'", values[name].replace("\0", "\ufffd"))
        return [values[name] for name in COLUMNS]

    return _csv(map(cells, events))
