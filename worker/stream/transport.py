"""A Faust transport that cannot lose a record. All use of Faust's private API is here.

Faust's own bookkeeping commits what failed, what was never sent, and what it skipped in a
rebalance. This consumer replaces it with one rule: one batch is out at a time, it is offered to
the agent until the agent confirms it, and only a confirmed batch's end is ever committed.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any, cast

import faust
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError
from faust.app import base
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage

from worker.logs import logger

_IDLE_POLL_MS, _TOP_UP_MS = 500, 3


@dataclass
class Batch:
    """Records of any of the assigned partitions, each partition's in order."""

    records: list[Any]
    ends: dict[TopicPartition, int]
    """Where each partition stands after these records, transaction markers included."""
    assignment: Any
    taken: bool = False
    confirmed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def current(self) -> bool:
        """False after a rebalance, when reading starts again from the committed offsets."""
        return bool(self.assignment.active)

    def shows_backlog(self, size: int) -> bool:
        return len(self.records) >= min(size, 200)


class Undecoded(faust.Schema):  # type: ignore[type-arg]
    """Hands the batch through, so that Faust never sees a record that it cannot decode."""

    def loads_key(self, app: Any, message: Any, **_: Any) -> None:
        return None

    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class _Thread(driver.AIOKafkaConsumerThread):
    """Faust keeps the client on a thread of its own, so heartbeats go on during a slow batch."""

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(
            **transport.options,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
        )

    async def fetch(self, size: int) -> Batch | None:
        """What aiokafka fetched ahead is a batch's time old. Add what has come since."""
        ahead = await self._poll(size, 0)
        if ahead is None or not ahead.records:
            return await self._poll(size, _IDLE_POLL_MS)
        if ahead.shows_backlog(size):
            return ahead
        batch = await self._poll(size - len(ahead.records), _TOP_UP_MS)
        # After a rebalance, the first records are read again from the committed offsets.
        if batch and batch.assignment is ahead.assignment:
            batch.records[:0] = ahead.records
        return batch

    async def _poll(self, size: int, timeout_ms: int) -> Batch | None:
        consumer = self._ensure_consumer()
        fetched = await consumer.getmany(timeout_ms=timeout_ms, max_records=size)
        # No await lies between the fetch and this line, so both saw the same assignment.
        subscription = consumer._subscription.subscription
        assignment = subscription and subscription.assignment
        if not assignment:
            return None
        states = {tp: assignment.state_value(tp) for tp in assignment.tps}
        ends = {tp: state.position for tp, state in states.items() if state.has_valid_position}
        return Batch(
            [record for records in fetched.values() for record in records], ends, assignment
        )

    async def commit_ends(self, batch: Batch) -> bool:
        try:
            if batch.current and batch.ends:
                await self._ensure_consumer().commit(batch.ends)
        except KafkaError as error:
            # At worst, another worker answers these records again.
            logger().warning("commit failed", error=type(error).__name__)
            return False
        return True


class BatchConsumer(driver.Consumer):
    transport: BatchTransport
    _thread: _Thread

    _offered: Batch | None = None
    _confirmed: Batch | None = None
    _committed: Batch | None = None
    _next_fetch = 0.0
    draining = False
    """Once set, no new batch reaches the agent."""

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def getmany(self, timeout: float) -> AsyncIterator[tuple[TP, ConsumerMessage]]:
        batch = await self._next_batch()
        if batch is None or batch.taken or not batch.current:
            return
        if not batch.records:
            self.confirm(batch)
        elif self.flow_active and not self.app.rebalancing and not self.draining:
            tp = TP(batch.records[0].topic, batch.records[0].partition)
            generation = self.app.consumer_generation_id
            value: Any = batch
            yield tp, ConsumerMessage(
                *tp, 0, 0, 0, None, None, value, None, tp=tp, generation_id=generation
            )  # fmt: skip

    async def _next_batch(self) -> Batch | None:
        """The batch that is still out, or else a new one."""
        if batch := self._offered:
            try:
                async with asyncio.timeout(0.1):
                    await batch.confirmed.wait()
            except TimeoutError:
                if batch.taken or batch.current:
                    return batch
        size, wait = self.transport.batch_size, self.transport.batch_wait_s
        # With no backlog, let records gather: a batch of one costs as much as a batch of fifty.
        if (pause := self._next_fetch - time.monotonic()) > 0:
            await asyncio.sleep(pause)
        batch = cast(Batch | None, await self._thread.call_thread(self._thread.fetch, size))
        self._offered = batch
        backlog = batch is not None and batch.shows_backlog(size)
        self._next_fetch = time.monotonic() + (0 if backlog else wait)
        return batch

    def take(self, batch: Batch) -> bool:
        """Whether the agent should answer a batch; it may have been offered more than once."""
        if batch.taken or not batch.current or self.draining:
            return False
        batch.taken = True
        return True

    def confirm(self, batch: Batch) -> None:
        """Call this only when the broker has acknowledged the answer to every record."""
        self._confirmed = batch
        batch.confirmed.set()

    async def force_commit(self, *_: Any, **__: Any) -> bool:
        batch, last = self._confirmed, self._committed
        if batch is None or (last and last.current and last.ends == batch.ends):
            return False
        if done := await self._thread.call_thread(self._thread.commit_ends, batch):
            self._committed = batch
        return bool(done)

    async def wait_empty(self) -> None:
        """Before a rebalance or a stop: let the agent finish its batch, and commit it."""
        if self._offered and self._offered.taken:
            await self._offered.confirmed.wait()
        await self.force_commit()

    async def leave(self) -> None:
        """Leave the group, so that the others need not wait for the session to time out."""
        if client := self._thread._consumer:
            await self._thread.call_thread(client._coordinator.close)

    async def perform_seek(self) -> None:
        """aiokafka starts each new assignment at the committed offsets by itself."""

    def track_message(self, message: Any) -> None:
        """Faust's acknowledgements mean nothing here."""

    def ack(self, message: Any) -> bool:
        return False

    async def verify_all_partitions_active(self) -> None:
        """Stalls show in the worker's own health check."""

    def joined(self) -> bool:
        client = self._thread._consumer
        return bool(
            client
            and client._coordinator.coordinator_id is not None
            and self.app.consumer_generation_id
            and not self.app.rebalancing
        )

    def lag(self) -> int:
        """Records that are ready to be read and not yet answered, as far as is known."""
        batch = self._offered
        if batch is None or not batch.current:
            return 0
        lag = 0 if batch.confirmed.is_set() else len(batch.records)
        for tp, end in batch.ends.items():
            state = batch.assignment.state_value(tp)
            lag += max(0, (state.highwater if state.lso is None else state.lso) or 0, end) - end
        return lag


class BatchTransport(driver.Transport):
    Consumer = BatchConsumer

    options: dict[str, Any]
    batch_size: int
    batch_wait_s: float


class BatchApp(faust.App):
    """A Faust app whose topics yield `Batch`es. It writes no folder, topic or web page."""

    consumer: BatchConsumer

    class BootStrategy(base.BootStrategy):
        enable_kafka_producer = False

    def __init__(self, options: dict[str, Any], batch_size: int, batch_wait_s: float) -> None:
        super().__init__(
            "tonfall",
            web_enabled=False,
            topic_allow_declare=False,
            topic_disable_leader=True,
            broker_commit_interval=1.0,
            stream_recovery_delay=0,
        )
        transport = self._transport = BatchTransport(self.conf.broker, self, loop=self.loop)
        transport.options = options
        transport.batch_size, transport.batch_wait_s = batch_size, batch_wait_s

    async def on_first_start(self) -> None:
        """Faust would create a data folder in the working directory."""

    async def run_until_crash(self) -> None:
        await self.start()
        await self._crashed.wait()
        reason = self.crash_reason
        raise reason if isinstance(reason, Exception) else RuntimeError("Faust stopped")
