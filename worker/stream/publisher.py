"""Writes records to Kafka, and returns only when the broker has acknowledged every one."""

import asyncio
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from aiokafka import AIOKafkaProducer, errors

from worker.logs import logger
from worker.settings import Settings
from worker.stream.connection import client_options
from worker.stream.topics import Topic

Headers = Sequence[tuple[str, bytes | None]]
Outgoing = tuple[bytes | None, bytes | None, Headers]
"""Key, value and headers."""
Parcels = Mapping[tuple[Topic, int], Sequence[Outgoing]]
"""Records in order, by topic and partition."""

_FRAMING = 150
"""At least the bytes that Kafka puts around a batch of one record."""
_BATCH_BYTES = 900_000
_TIMEOUT_S = 30
_PASSING = (
    TimeoutError,
    errors.KafkaTimeoutError,
    errors.UnknownProducerId,
    errors.OutOfOrderSequenceNumber,
)


def excess(record: Outgoing, topic: Topic) -> int:
    """By how many bytes the record is too large for the topic; zero or less if it fits."""
    key, value, headers = record
    size = len(key or b"") + len(value or b"") + _FRAMING
    if headers:
        size += sum(len(name.encode()) + len(data or b"") + 8 for name, data in headers)
    return size - topic.limit


class Publisher:
    def __init__(self, settings: Settings, topics: Sequence[Topic], patient: bool) -> None:
        """A `patient` publisher waits out any fault that can pass; others raise after a while."""
        self._settings, self._patient = settings, patient
        self._batch_bytes = min(_BATCH_BYTES, *(topic.limit - _FRAMING for topic in topics))
        self._producer: AIOKafkaProducer | None = None

    async def publish(self, parcels: Parcels) -> None:
        while True:
            try:
                async with asyncio.timeout(_TIMEOUT_S):
                    return await self._send(parcels)
            except (errors.KafkaError, TimeoutError) as error:
                # After a failed batch the producer's sequence numbers have a gap; start anew.
                await self.close()
                if not (isinstance(error, _PASSING) or error.retriable):
                    raise
                if not self._patient:
                    raise errors.KafkaTimeoutError from error
                logger().warning("Kafka takes no writes; trying again", error=type(error).__name__)
                await asyncio.sleep(1)

    async def _send(self, parcels: Parcels) -> None:
        if self._producer is None:
            self._producer = AIOKafkaProducer(
                **client_options(self._settings),
                acks="all",
                enable_idempotence=True,
                max_batch_size=self._batch_bytes,
                request_timeout_ms=_TIMEOUT_S * 500,
            )
            await self._producer.start()
        producer = self._producer
        batches = [_batches(producer, records) for records in parcels.values()]
        # A partition's next batch waits for the one before, so that none overtakes a refused one.
        for turn in zip_longest(*batches):
            acknowledgements = [
                await producer.send_batch(batch, topic.name, partition=partition)
                for (topic, partition), batch in zip(parcels, turn, strict=True)
                if batch is not None
            ]
            await asyncio.gather(*acknowledgements)

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer is None:
            return
        # `stop` waits until all is sent, which is never while the broker refuses.
        with suppress(errors.KafkaError, TimeoutError):
            await asyncio.wait_for(producer.stop(), 1)
            return
        if retries := producer._sender.sender_task:
            retries.cancel()
        await producer.client.close()


def _batches(producer: AIOKafkaProducer, records: Sequence[Outgoing]) -> Iterator[Any]:
    batch, now = producer.create_batch(), int(time.time() * 1000)
    for key, value, headers in records:
        while not batch.append(key=key, value=value, headers=[*headers], timestamp=now):
            yield batch
            batch = producer.create_batch()
    yield batch
