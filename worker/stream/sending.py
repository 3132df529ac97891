"""Puts posts, or dead letters, on the input topic."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from zlib import crc32

import orjson
from kafka.structs import OffsetAndMetadata

from worker.logs import logger
from worker.pipeline import in_batches, posts_in
from worker.posts.post import Post, Unreadable
from worker.posts.rows import Row
from worker.settings import Settings
from worker.stream.connection import explained
from worker.stream.dead_letters import letter_facts, own_headers
from worker.stream.publisher import Outgoing, Publisher, excess
from worker.stream.reading import open_consumer, partitions_of, read_range
from worker.stream.topics import Topic, ensure_topics

BATCH = 5000
Send = Callable[[Iterable[tuple[int, Outgoing]]], None]


@contextmanager
def open_sender(settings: Settings) -> Iterator[tuple[Topic, Send]]:
    """The topic, and a call that writes records, each with a number that picks its partition."""
    [topic] = ensure_topics(settings, [settings.input_topic])
    publisher = Publisher(settings, [topic], patient=False)

    def send(records: Iterable[tuple[int, Outgoing]]) -> None:
        parcels = defaultdict(list)
        for number, record in records:
            parcels[topic, number % topic.partitions].append(record)
        runner.run(publisher.publish(parcels))

    with explained(settings), asyncio.Runner() as runner:
        try:
            yield topic, send
        finally:
            runner.run(publisher.close())


def send_rows(
    settings: Settings, rows: Iterable[Row | None], reject: Callable[[Row, Unreadable], None]
) -> int:
    """Platform payloads travel as they are; tables and custom fields become Tonfall's own JSON."""
    sent, turn = 0, count()
    with open_sender(settings) as (topic, send):
        for batch in in_batches(rows, BATCH):
            records: list[tuple[int, Outgoing]] = []
            for row in batch:
                posts = posts_in(row.value, settings.fields)
                if isinstance(posts, Unreadable):
                    reject(row, posts)
                    continue
                as_is = (
                    row.value if isinstance(row.value, bytes) and not any(settings.fields) else None
                )
                values = [as_is] if as_is is not None else [_own_json(post) for post in posts]
                if any(excess((None, value, ()), topic) > 0 for value in values):
                    reject(row, Unreadable("too_large", f"too large for the topic {topic.name}"))
                    continue
                # Versions of one post share a partition, and so stay in order.
                number = crc32(posts[0].id.encode()) if posts and posts[0].id else next(turn)
                records += [(number, (None, value, ())) for value in values]
            send(records)
            sent += len(records)
    return sent


def _own_json(post: Post) -> bytes:
    return orjson.dumps(post._asdict())


def resend_dead_letters(settings: Settings) -> Counter[str]:
    """Each source record goes back once. A consumer group of its own remembers how far it got."""
    counts = Counter(sent=0, duplicate=0, cut=0)
    with (
        open_consumer(settings, group_id=f"{settings.group}.dead-letters") as consumer,
        open_sender(settings) as (topic, send),
    ):
        partitions = partitions_of(consumer, settings.dead_letter_topic)
        firsts, seen = consumer.beginning_offsets(partitions), set()
        # The ends are fixed first, so a letter that dies again waits for the next run.
        for tp, end in consumer.end_offsets(partitions).items():
            done = consumer.committed(tp) or 0
            for batch in in_batches(read_range(consumer, tp, firsts[tp], end), BATCH):
                records = []
                for letter in batch:
                    facts = letter_facts(letter.headers)
                    source = tuple(facts.get(name) for name in ("topic", "partition", "offset"))
                    duplicate = all(source) and source in seen
                    seen.add(source)
                    if letter.offset < done:
                        continue
                    record = letter.key, letter.value, own_headers(letter.headers)
                    if duplicate:
                        counts["duplicate"] += 1
                    elif "truncated" in facts or excess(record, topic) > 0:
                        counts["cut"] += 1
                        logger().warning("a cut dead letter was not sent", source=source)
                    else:
                        records.append((int(facts.get("partition", letter.partition)), record))
                send(records)
                counts["sent"] += len(records)
                if batch[-1].offset >= done:
                    consumer.commit({tp: OffsetAndMetadata(batch[-1].offset + 1, "", -1)})
    return counts
