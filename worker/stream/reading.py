"""Reads topics outside the worker's group, so that the worker's offsets stay untouched."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaTimeoutError

from models import TonfallError
from worker.settings import Settings
from worker.stream.connection import blocking_options, explained

_PATIENCE_S = 30


@contextmanager
def open_consumer(settings: Settings, **options: Any) -> Iterator[KafkaConsumer]:
    defaults = {"auto_offset_reset": "earliest", "max_poll_records": 2000, "fetch_max_wait_ms": 100}
    with (
        explained(settings),
        closing(
            KafkaConsumer(
                **blocking_options(settings) | defaults | options,
                enable_auto_commit=False,
                allow_auto_create_topics=False,
                isolation_level="read_committed",
            )
        ) as consumer,
    ):
        yield consumer


def partitions_of(consumer: KafkaConsumer, topic: str) -> list[TopicPartition]:
    if topic not in consumer.topics():
        raise TonfallError(f"There is no topic {topic}: check the name, or start the worker first.")
    return [TopicPartition(topic, n) for n in sorted(consumer.partitions_for_topic(topic))]


def read_range(consumer: KafkaConsumer, tp: TopicPartition, start: int, end: int) -> Iterator[Any]:
    """One partition's records from offset `start` up to, but without, `end`."""
    consumer.assign([tp])
    consumer.seek(tp, start)
    moved = time.monotonic()
    while start < end:
        yield from (r for r in consumer.poll(500).get(tp, ()) if r.offset < end)
        position = consumer.position(tp, _PATIENCE_S * 1000)
        if position is not None and position > start:
            start, moved = position, time.monotonic()
        elif time.monotonic() - moved > _PATIENCE_S:
            raise KafkaTimeoutError


def follow(consumer: KafkaConsumer, topics: Sequence[str], back: int | None) -> Iterator[list[Any]]:
    """Records as they come, starting `back` records before each partition's end, or at its start.

    It yields at least twice a second, an empty list if nothing came.
    """
    partitions = [tp for topic in topics for tp in partitions_of(consumer, topic)]
    consumer.assign(partitions)
    firsts = consumer.beginning_offsets(partitions)
    for tp, end in consumer.end_offsets(partitions).items():
        consumer.seek(tp, firsts[tp] if back is None else max(firsts[tp], end - back))
    while True:
        yield [record for records in consumer.poll(500).values() for record in records]
