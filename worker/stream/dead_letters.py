"""A dead letter: a record's own key and bytes, with the cause and the source in its headers."""

from typing import Any

from worker.posts.post import Unreadable
from worker.stream.publisher import Headers, Outgoing, excess
from worker.stream.topics import Topic

PREFIX = "tonfall."


def dead_letter(record: Any, error: Unreadable, topic: Topic) -> Outgoing:
    facts = {"cause": error.cause, "detail": error, "topic": record.topic}
    facts |= {"partition": record.partition, "offset": record.offset}
    headers = [(PREFIX + name, str(value).encode()) for name, value in facts.items()]
    letter = (record.key, record.value, [*own_headers(record.headers), *headers])
    if excess(letter, topic) <= 0:
        return letter
    headers.append((PREFIX + "truncated", str(len(record.value)).encode()))
    whole = (record.key, b"", [*own_headers(record.headers), *headers])
    key, _, kept = whole if excess(whole, topic) <= 0 else (None, b"", headers)
    return key, record.value[: max(0, -excess((key, b"", kept), topic))], kept


def own_headers(headers: Headers) -> Headers:
    """The headers that the record's producer gave it."""
    return [header for header in headers if not header[0].startswith(PREFIX)]


def letter_facts(headers: Headers) -> dict[str, str]:
    """`cause`, `detail`, `topic`, `partition`, `offset`, and `truncated` if it was cut."""
    return {
        name.removeprefix(PREFIX): (value or b"").decode(errors="replace")
        for name, value in headers
        if name.startswith(PREFIX)
    }
