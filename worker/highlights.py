"""An event's text in pieces, for whatever shows its highlights."""

from collections.abc import Iterator

from worker.events import Event


def pieces(event: Event) -> Iterator[tuple[str, float | None]]:
    """The text in order; a highlighted piece comes with its weight."""
    text, at = event["text"], 0
    for highlight in sorted(event["highlights"], key=lambda highlight: highlight["start"]):
        start = max(at, highlight["start"])
        yield text[at:start], None
        at = max(start, highlight["end"])
        yield text[start:at], highlight["weight"]
    yield text[at:], None
