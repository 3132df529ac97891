"""A time range of the input topic, read with no consumer group."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from kafka import KafkaConsumer, TopicPartition

from models import TonfallError
from worker.audit.sources import Item
from worker.pipeline import Origin, source_of
from worker.posts.dates import moment
from worker.posts.rows import Row
from worker.settings import Settings
from worker.stream.reading import open_consumer, partitions_of, read_range


def _milliseconds(text: str) -> int:
    found: datetime | None = moment(text)
    if found is None:
        raise TonfallError(f"{text!r} is not a time: write it like 2026-05-01T12:00:00Z.")
    return max(0, round(found.timestamp() * 1000))


class TopicSource:
    """Times are the records' Kafka timestamps. `end` is left out of the range."""

    def __init__(self, settings: Settings, start: str, end: str | None) -> None:
        self._settings, self._asked = settings, {"from": start, "to": end}
        self._start, self._end = _milliseconds(start), None if end is None else _milliseconds(end)
        if self._end is not None and self._end <= self._start:
            raise TonfallError("--to must be later than --from.")

    def request(self) -> dict[str, Any]:
        return {"topic": self._settings.input_topic, **self._asked}

    def survey(self) -> dict[str, Any]:
        ranges, warnings = [], []
        with open_consumer(self._settings) as consumer:
            partitions = partitions_of(consumer, self._settings.input_topic)
            firsts, ends = consumer.beginning_offsets(partitions), consumer.end_offsets(partitions)
            found = consumer.offsets_for_times(dict.fromkeys(partitions, self._start))
            for tp in partitions:
                start = min(found[tp].offset, ends[tp]) if found[tp] else ends[tp]
                # Only a surviving record from before the range shows that none of it is gone.
                removed = firsts[tp] > 0 and start <= firsts[tp]
                if removed:
                    warnings.append(
                        f"Retention has removed partition {tp.partition} up to offset "
                        f"{firsts[tp]}, so the range may be incomplete."
                    )
                ranges.append(
                    {
                        "partition": tp.partition,
                        "start": start,
                        "end": ends[tp],
                        "cut_by_retention": removed,
                    }
                )
        return {"partitions": ranges, "warnings": warnings}

    def read(self, survey: dict[str, Any], done: int, last: Origin | None) -> Iterator[Item]:
        with open_consumer(self._settings, auto_offset_reset="none") as consumer:
            for span in survey["partitions"]:
                start = span["start"]
                if isinstance(last, dict):
                    if span["partition"] < last["partition"]:
                        continue
                    if span["partition"] == last["partition"]:
                        start = last["offset"] + 1
                tp = TopicPartition(self._settings.input_topic, span["partition"])
                yield from self._in_range(consumer, tp, start, span["end"])

    def _in_range(
        self, consumer: KafkaConsumer, tp: TopicPartition, start: int, end: int
    ) -> Iterator[Item]:
        # Timestamps need not rise with offsets, so the partition is read to its end.
        for record in read_range(consumer, tp, start, end):
            if record.timestamp >= self._start and (
                self._end is None or record.timestamp < self._end
            ):
                row = Row(record.offset, record.offset, record.value)
                yield Item(record.value, source_of(record), row, record.timestamp)
