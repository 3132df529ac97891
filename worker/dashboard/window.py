"""What the dashboard remembers of the stream. Every part of it is bounded."""

import threading
import time
from collections import Counter, deque
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from worker.events import Event, parse_event
from worker.highlights import pieces
from worker.stream.dead_letters import letter_facts

FEED, PAGE = 2000, 50
CHART_S, STEP_S = 300, 5
_MOST_KEYS, _CONTEXT = 5000, 400
_REMEMBERED = 500_000
"""A redelivery is recognized among at least this many of the latest records."""


class Filter(NamedTuple):
    category: str = ""
    explicitness: str = ""
    score: float = 0
    text: str = ""


def card(event: Event) -> dict[str, Any]:
    """An event as the page shows it: long stretches between highlights lose their middle."""
    shown = [
        (
            piece if len(piece) <= 2 * _CONTEXT else f"{piece[:_CONTEXT]} […] {piece[-_CONTEXT:]}",
            weight,
        )
        for piece, weight in pieces(event)
    ]
    facts: dict[str, Any] = dict(event)
    names = ("label", "score", "category", "explicitness", "created_at")
    return {name: facts[name] for name in names} | {"id": event["id"][:100], "pieces": shown}


class Window:
    """Written by the thread that reads Kafka, and read by the server."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._seen: set[int] = set()
        self._seen_before: set[int] = set()
        self._feed: deque[tuple[dict[str, Any], str]] = deque(maxlen=FEED)
        self._totals, self._words, self._causes = Counter[str](), Counter[str](), Counter[str]()
        self._posts, self._flagged = Counter[int](), Counter[int]()
        self.fault: str | None = None

    def _is_new(self, *identity: object) -> bool:
        key = hash(identity)
        if key in self._seen or key in self._seen_before:
            self._totals["duplicates"] += 1
            return False
        if len(self._seen) >= _REMEMBERED:
            self._seen_before, self._seen = self._seen, set()
        self._seen.add(key)
        return True

    def add(self, events: Iterable[Any], letters: Iterable[Any]) -> None:
        """Records of the output topic, and of the dead-letter topic."""
        with self._lock:
            for record in events:
                try:
                    event = parse_event(record.value or b"")
                except ValueError:
                    self._totals["unreadable"] += 1
                    continue
                source = event["source"] or {"partition": record.partition, "offset": record.offset}
                if self._is_new(event["id"], *source.values()):
                    self._add_event(event, record.timestamp // 1000 // STEP_S)
            for record in letters:
                facts = letter_facts(record.headers)
                if self._is_new(
                    facts.get("topic"), facts.get("partition"), facts.get("offset", record.offset)
                ):
                    self._totals["dead"] += 1
                    self._causes[facts.get("cause", "unknown")[:40]] += 1
            self._trim()

    def _add_event(self, event: Event, step: int) -> None:
        self._totals["posts"] += 1
        self._posts[step] += 1
        if event["label"] == "OFFENSE":
            self._totals["flagged"] += 1
            self._flagged[step] += 1
            self._words.update(h["text"][:60].lower() for h in event["highlights"][:1])
            shown = card(event)
            self._feed.appendleft(
                (shown, "".join(piece for piece, _ in shown["pieces"]).casefold())
            )

    def _trim(self) -> None:
        steps = self._steps()
        for counter in (self._posts, self._flagged):
            for step in [step for step in counter if not steps.start <= step <= steps.stop + 60]:
                del counter[step]
        for counts in (self._words, self._causes):
            if len(counts) > 2 * _MOST_KEYS:
                for key, _ in counts.most_common()[_MOST_KEYS:]:
                    del counts[key]

    @staticmethod
    def _steps() -> range:
        now = int(time.time()) // STEP_S
        return range(now - CHART_S // STEP_S + 1, now + 1)

    def snapshot(self, wanted: Filter) -> dict[str, Any]:
        """The state as it is now. A browser asks when it is ready, so nothing queues for it."""
        needle = wanted.text.casefold()
        with self._lock:
            matching = (
                shown
                for shown, text in self._feed
                if wanted.category in ("", shown["category"])
                and wanted.explicitness in ("", shown["explicitness"])
                and (shown["score"] or 0) >= wanted.score
                and needle in text
            )
            return {
                "feed": list(islice(matching, PAGE)),
                "totals": {
                    n: self._totals[n]
                    for n in ("posts", "flagged", "dead", "duplicates", "unreadable")
                },
                "step_s": STEP_S,
                "steps": [[self._posts[step], self._flagged[step]] for step in self._steps()],
                "words": self._words.most_common(8),
                "causes": self._causes.most_common(8),
                "fault": self.fault,
            }
