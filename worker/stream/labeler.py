"""A batch of input records to the records that answer them."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from orjson import dumps

from worker.logs import logger
from worker.pipeline import Outcome, Pipeline, source_of
from worker.posts.post import Unreadable
from worker.stream import metrics
from worker.stream.dead_letters import dead_letter
from worker.stream.publisher import Outgoing, excess
from worker.stream.topics import Topic

_LOGGED_LETTERS_A_BATCH = 5


@dataclass
class Answers:
    parcels: dict[tuple[Topic, int], list[Outgoing]] = field(default_factory=dict)
    labels: list[tuple[str | None, str | None]] = field(default_factory=list)
    dead: list[tuple[Any, Unreadable]] = field(default_factory=list)
    skipped: int = 0


class Labeler:
    def __init__(self, pipeline: Pipeline, output: Topic, dead: Topic) -> None:
        self._pipeline, self._output, self._dead = pipeline, output, dead

    def answer(self, records: Sequence[Any]) -> Answers:
        with metrics.STAGE.labels("decode").time():
            posts = self._pipeline.read([record.value for record in records])
        with metrics.STAGE.labels("classify").time():
            outcomes = self._pipeline.judge(posts, map(source_of, records))
        with metrics.STAGE.labels("encode").time():
            return self._encode(records, outcomes)

    def _encode(self, records: Sequence[Any], outcomes: Sequence[Outcome]) -> Answers:
        """An answer goes to its record's partition number, which keeps each key's order."""
        answers, output, dead = Answers(), self._output, self._dead
        events: defaultdict[int, list[Outgoing]] = defaultdict(list)
        for record, outcome in zip(records, outcomes, strict=True):
            if isinstance(outcome, list):
                parcel = events[record.partition % output.partitions]
                answers.skipped += not outcome
                for index, event in enumerate(outcome):
                    key = event["id"].encode() if record.key is None else record.key
                    # The copy frees the kilobytes that orjson reserves for each result.
                    outgoing = key, bytes(memoryview(dumps(event))), record.headers
                    if excess(outgoing, output) > 0:
                        del (
                            parcel[len(parcel) - index :],
                            answers.labels[len(answers.labels) - index :],
                        )
                        outcome = Unreadable(
                            "too_large", f"its event is too large for {output.name}"
                        )
                        break
                    parcel.append(outgoing)
                    answers.labels.append((event["label"], event["category"]))
            if not isinstance(outcome, list):
                answers.dead.append((record, outcome))
                letters = answers.parcels.setdefault((dead, record.partition % dead.partitions), [])
                letters.append(dead_letter(record, outcome, dead))
        answers.parcels |= {(output, number): parcel for number, parcel in events.items() if parcel}
        return answers

    def account(self, records: Sequence[Any], answers: Answers) -> None:
        """Count a batch whose answers the broker has acknowledged."""
        metrics.BATCH_SIZE.observe(len(records))
        metrics.LATENCY.observe(max(0, time.time() - min(r.timestamp for r in records) / 1000))
        metrics.RECORDS.labels("event").inc(len(records) - len(answers.dead) - answers.skipped)
        metrics.RECORDS.labels("dead_letter").inc(len(answers.dead))
        metrics.RECORDS.labels("skipped").inc(answers.skipped)
        for (label, category), count in Counter(answers.labels).items():
            metrics.LABELS.labels(label or "empty", category or "none").inc(count)
        lookups = self._pipeline.classifier.lookups
        for tier, count in lookups.items():
            metrics.CACHE.labels(tier).inc(max(0, count))
        lookups.clear()
        for _, error in answers.dead:
            metrics.DEAD_LETTERS.labels(error.cause).inc()
        for record, error in answers.dead[:_LOGGED_LETTERS_A_BATCH]:
            logger().warning(
                "dead letter", cause=error.cause, detail=str(error), **source_of(record)
            )
