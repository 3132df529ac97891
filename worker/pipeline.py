"""Records to events: the one path that the stream, `classify` and `replay` share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from models import Classifier
from worker.events import Event, Source
from worker.posts.payloads import read_record
from worker.posts.post import Fields, Post, Unreadable
from worker.posts.rows import Row, Value

Origin = Source | int
"""A record's place in Kafka, or its number in a file."""

Outcome = list[Event] | Unreadable
"""A record's events. A skipped record has none."""

_BYTES_A_BATCH = 4_000_000


def posts_in(value: Value, fields: Fields) -> list[Post] | Unreadable:
    if value is None or isinstance(value, bytes):
        try:
            return read_record(value, fields)
        except Unreadable as error:
            return error
    return value if isinstance(value, Unreadable) else [value]


def source_of(record: Any) -> Source:
    return {"topic": record.topic, "partition": record.partition, "offset": record.offset}


class Pipeline:
    def __init__(self, classifier: Classifier, fields: Fields, all_stages: bool = False) -> None:
        self.classifier, self.fields, self._all_stages = classifier, fields, all_stages

    def read(self, values: Iterable[Value]) -> list[list[Post] | Unreadable]:
        fields = self.fields
        return [posts_in(value, fields) for value in values]

    def judge(
        self, records: Sequence[list[Post] | Unreadable], origins: Iterable[Origin]
    ) -> list[Outcome]:
        """One outcome a record, in order."""
        texts = [post.text for posts in records if isinstance(posts, list) for post in posts]
        verdicts = iter(self.classifier.classify(texts, self._all_stages))
        model = self.classifier.bundle.id
        outcomes: list[Outcome] = []
        for posts, origin in zip(records, origins, strict=True):
            if not isinstance(posts, list):
                outcomes.append(posts)
                continue
            events: list[Event] = []
            for identity, text, created_at in posts:
                german, label, score, category, shares, explicitness, implicit, marks = next(
                    verdicts
                )
                events.append(
                    {
                        "schema_version": 1,
                        "id": identity or _own_id(origin, len(events), len(posts)),
                        "status": "labeled" if label else "empty",
                        "text": text,
                        "created_at": created_at,
                        "german": german,
                        "label": label,
                        "score": score,
                        "category": category,
                        "category_scores": shares,
                        "explicitness": explicitness,
                        "implicit_score": implicit,
                        "highlights": marks,
                        "model": model,
                        "source": None if isinstance(origin, int) else origin,
                    }
                )
            outcomes.append(events)
        return outcomes

    def judge_rows(self, rows: Sequence[Row]) -> list[Outcome]:
        return self.judge(self.read([row.value for row in rows]), [row.number for row in rows])


def _own_id(origin: Origin, index: int, count: int) -> str:
    """An id that is the same when the record is read again."""
    if isinstance(origin, int):
        place = str(origin)
    else:
        place = f"{origin['topic']}:{origin['partition']}:{origin['offset']}"
    return place if count == 1 else f"{place}:{index}"


def in_batches[Item: Any](items: Iterable[Item | None], size: int) -> Iterator[list[Item]]:
    """Rows or records in batches bounded by count and bytes. `None` ends a batch early.

    What was read before an error still comes out.
    """
    batch: list[Item] = []
    weight = 0
    try:
        for item in items:
            if item is not None:
                batch.append(item)
                value = item.value
                weight += len(value if type(value) is bytes else getattr(value, "text", ""))
            if batch and (item is None or len(batch) >= size or weight > _BYTES_A_BATCH):
                full, batch, weight = batch, [], 0
                yield full
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
