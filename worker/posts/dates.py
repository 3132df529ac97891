"""The dates that platforms and spreadsheets write."""

import re
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from typing import Any

_GERMAN = re.compile(r"(\d\d?)\.(\d\d?)\.(\d{4})(?:,? (\d\d?):(\d\d)(?::(\d\d))?)?").fullmatch
_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?"
).fullmatch
_EPOCH = re.compile(r"\d{9,16}(?:\.\d+)?").fullmatch


def moment(value: Any) -> datetime | None:
    """In UTC, or `None` for what is no clear date. No time zone means UTC."""
    try:
        found = _parse(value.isoformat() if isinstance(value, date) else str(value).strip())
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except ValueError, OverflowError, OSError, TypeError, IndexError:
        return None


def utc(value: Any) -> str | None:
    """The date as events hold it: `2019-10-04T06:00:00Z`."""
    if type(value) is str and len(value) == 20 and value[4::3] == "--T::Z":
        try:
            datetime.fromisoformat(value)
        except ValueError:
            return None
        return value
    found = moment(value)
    return found.isoformat()[:19] + "Z" if found else None


def _parse(text: str) -> datetime:
    if len(text) > 19 and text[4] == "-":
        return datetime.fromisoformat(text.removesuffix(" UTC"))
    if _EPOCH(text):
        seconds = float(text)
        while seconds > 1e11:  # milliseconds or microseconds
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    if found := _GERMAN(text) or _YEAR_FIRST(text):
        first, month, third, hour, minute, second = map(int, found.groups("0"))
        return datetime(
            max(first, third), month, min(first, third), hour, minute, second, tzinfo=UTC
        )
    # Twitter's "Fri Oct 04 06:00:00 +0000 2019" is close enough to a mail's date.
    return datetime.fromisoformat(text) if text[4:5] == "-" else parsedate_to_datetime(text)
