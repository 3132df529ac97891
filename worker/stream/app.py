"""The Faust agent, and one worker process's life."""

import asyncio
import signal
from collections.abc import AsyncIterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from worker.logs import logger
from worker.settings import Settings
from worker.stream import metrics
from worker.stream.connection import client_options, explained
from worker.stream.labeler import Labeler
from worker.stream.publisher import Publisher
from worker.stream.topics import ensure_topics
from worker.stream.transport import Batch, BatchApp, Undecoded

FINISH_S, LEAVE_S = 6, 2
"""On a signal: how long the batch in hand may take, and then leaving the group."""


def run_worker(settings: Settings) -> None:
    """Returns after SIGTERM or SIGINT. Raises on a fault that waiting cannot mend."""
    metrics.PROGRESS.set_to_current_time()
    pipeline = settings.pipeline()
    _, output, dead = ensure_topics(settings, settings.topics)
    logger().info("starting", model=pipeline.classifier.bundle.id, topic=settings.input_topic)

    async def run() -> None:
        app = _build_app(settings, settings.batch_size or pipeline.classifier.batch_size)
        publisher = Publisher(settings, [output, dead], patient=True)
        await _Worker(app, settings.input_topic, Labeler(pipeline, output, dead), publisher).run()

    with explained(settings):
        # Not `asyncio.run`: its clean-up would wait for a batch that is being abandoned.
        asyncio.new_event_loop().run_until_complete(run())


def _build_app(settings: Settings, batch_size: int) -> BatchApp:
    options = client_options(settings) | {
        "group_id": settings.group,
        "session_timeout_ms": settings.session_timeout_s * 1000,
        "heartbeat_interval_ms": 1000,
        "rebalance_timeout_ms": 300_000,
        # Waiting for a broker to take writes again is no reason to leave the group.
        "max_poll_interval_ms": 3_600_000,
        "fetch_max_bytes": 3_000_000,
        "fetch_max_wait_ms": 200,
        "metadata_max_age_ms": 30_000,
    }
    return BatchApp(options, batch_size, settings.batch_wait_ms / 1000)


class _Worker:
    def __init__(self, app: BatchApp, topic: str, labeler: Labeler, publisher: Publisher) -> None:
        self._app, self._labeler, self._publisher = app, labeler, publisher
        # Always the same thread: each further one would grow a heap of its own.
        self._thread = ThreadPoolExecutor(1, "label")
        self._failure: asyncio.Future[None] = app.loop.create_future()

        @app.agent(app.topic(topic, schema=Undecoded()), name="label")
        async def label(batches: AsyncIterable[Batch]) -> None:
            try:
                async for batch in batches:
                    if app.consumer.take(batch):
                        await self._answer(batch)
                        app.consumer.confirm(batch)
            except Exception as error:
                # Faust would restart the agent, and go on behind the batch.
                self._failure.set_exception(error)

    async def _answer(self, batch: Batch) -> None:
        answers = await self._app.loop.run_in_executor(
            self._thread, self._labeler.answer, batch.records
        )
        with metrics.STAGE.labels("publish").time():
            await self._publisher.publish(answers.parcels)
        self._labeler.account(batch.records, answers)
        metrics.PROGRESS.set_to_current_time()

    async def _watch(self) -> None:
        was_ready = False
        while True:
            ready, lag = self._app.consumer.joined(), self._app.consumer.lag()
            metrics.READY.set(ready)
            metrics.LAG.set(lag)
            if ready and not lag:
                metrics.PROGRESS.set_to_current_time()
            if ready != was_ready:
                logger().info("ready" if ready else "waiting for the group")
            was_ready = ready
            await asyncio.sleep(0.2)

    async def run(self) -> None:
        stop, consumer = asyncio.Event(), self._app.consumer
        for number in (signal.SIGTERM, signal.SIGINT):
            self._app.loop.add_signal_handler(number, stop.set)
        watch = asyncio.create_task(self._watch())
        ends: list[asyncio.Future[Any]] = [watch, self._failure, asyncio.create_task(stop.wait())]
        ends.append(asyncio.create_task(self._app.run_until_crash()))
        done, _ = await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        watch.cancel()
        metrics.READY.set(0)
        consumer.draining = True
        finish = consumer.wait_empty() if stop.is_set() else consumer.force_commit()
        await asyncio.wait([asyncio.create_task(finish)], timeout=FINISH_S)
        await asyncio.wait([asyncio.create_task(consumer.leave())], timeout=LEAVE_S)
        for end in done:
            end.result()
        logger().info("stopped")
