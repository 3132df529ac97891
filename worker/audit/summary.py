"""What the report shows, gathered batch by batch in bounded memory. It is plain JSON."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from heapq import nsmallest
from typing import Any

import numpy as np

from worker.events import Event

EXAMPLES = 20
SCORE_STEPS = 10_000
"""Scores have four decimals, so counting by step loses nothing."""

PERIODS = {16: "minute", 13: "hour", 10: "day", 7: "month", 4: "year"}
_MOST_WORDS, _MOST_PERIODS = 20_000, 10_000


class Summary:
    def __init__(self, threshold: float, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {"counters": {}, "examples": {}, "width": max(PERIODS)}
        self.threshold = threshold
        self.counters: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.counters.update({name: Counter(counts) for name, counts in saved["counters"].items()})
        self.examples: defaultdict[str, list[Any]] = defaultdict(list, saved["examples"])
        self.width: int = saved["width"]

    def saved(self) -> dict[str, Any]:
        return {"counters": self.counters, "examples": self.examples, "width": self.width}

    def add(self, events: Sequence[Event], times: Sequence[str | None]) -> None:
        counters, width = self.counters, self.width
        scores = np.array([event["score"] for event in events], float)
        scored, offensive = (
            np.flatnonzero(scores >= 0),
            np.flatnonzero(scores >= self.threshold).tolist(),
        )
        counters["counts"].update(
            events=len(events), offense=len(offensive),
            other=len(scored) - len(offensive), empty=len(events) - len(scored),
        )  # fmt: skip
        bins = np.bincount(np.minimum(scores[scored] * 20, 19).astype(int))
        counters["scores"].update({str(at): count for at, count in enumerate(bins.tolist())})
        counters["volume"].update([time[:width] for time in times if time])
        counters["offensive"].update([time[:width] for row in offensive if (time := times[row])])
        flagged = [events[row] for row in offensive]
        counters["categories"].update([event["category"] or "not known" for event in flagged])
        counters["explicitness"].update([event["explicitness"] or "not known" for event in flagged])
        counters["words"].update(
            [h["text"][:60].lower() for e in flagged for h in e["highlights"][:1]]
        )
        if len(counters["words"]) > 2 * _MOST_WORDS:
            counters["words"] = Counter(dict(counters["words"].most_common(_MOST_WORDS)))
        while len(counters["volume"]) > _MOST_PERIODS:
            self.lengthen_periods()

        def nearest(name: str, aim: float, rows: Any) -> None:
            picked = rows[np.argsort(np.abs(scores[rows] - aim), kind="stable")[:EXAMPLES]]
            self._keep(name, [events[row] for row in picked], lambda e: abs(e["score"] - aim))

        nearest("highest", 1, np.array(offensive, int))
        nearest("borderline", self.threshold, scored)

    def lengthen_periods(self) -> None:
        """Periods are prefixes of an ISO date, so a shorter prefix is a longer period."""
        self.width = max(width for width in PERIODS if width < self.width)
        for name in ("volume", "offensive"):
            merged: Counter[str] = Counter()
            for period, count in self.counters[name].items():
                merged[period[: self.width]] += count
            self.counters[name] = merged

    def compare(self, events: Sequence[Event], others: Sequence[Event]) -> None:
        flips = [(a, b) for a, b in zip(events, others, strict=True) if a["label"] != b["label"]]
        for name, label in (("newly_flagged", "OFFENSE"), ("newly_cleared", "OTHER")):
            pairs = [[before, after] for before, after in flips if after["label"] == label]
            self.counters["flips"][name] += len(pairs)
            self._keep(name, pairs, lambda pair: -abs((pair[0]["score"] or 0) - pair[1]["score"]))
        self.counters["flips"]["other_category"] += sum(
            a["label"] == b["label"] and a["category"] != b["category"]
            for a, b in zip(events, others, strict=True)
        )

    def check(self, events: Sequence[Event], decisions: Sequence[bool | None]) -> None:
        """Against the user's own decisions. An empty post counts as not flagged."""
        for truth, name in ((True, "missed"), (False, "wrongly_flagged")):
            decided = [
                event for event, said in zip(events, decisions, strict=True) if said is truth
            ]
            steps = (-1 if e["score"] is None else round(e["score"] * SCORE_STEPS) for e in decided)
            self.counters[f"decided_{truth}"].update(map(str, steps))
            errors = [event for event in decided if (event["label"] == "OFFENSE") != truth]
            self.counters["errors"][name] += len(errors)
            self._keep(name, errors, lambda event: -abs((event["score"] or 0) - self.threshold))

    def _keep(self, name: str, new: Iterable[Any], key: Callable[[Any], float]) -> None:
        self.examples[name] = nsmallest(EXAMPLES, [*self.examples[name], *new], key)
