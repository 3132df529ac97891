"""The real worker against librdkafka's embedded broker, fed with sample posts."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

import orjson
from confluent_kafka import Producer

from models import TonfallError, open_bundle
from worker.settings import Settings
from worker.stream.reading import follow, open_consumer
from worker.stream.sending import open_sender

_SAMPLES = Path(__file__).with_name("demo_posts.txt")
_SECONDS_BETWEEN_POSTS = 0.4
_PATIENCE_S = 120


@contextmanager
def running_pipeline(given: Settings) -> Iterator[tuple[Settings, Callable[[], bool]]]:
    """Settings that point at the embedded broker, and whether its worker still runs."""
    open_bundle(given.model)
    # The broker lives as long as this client.
    host = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    [broker] = host.list_topics(timeout=10).brokers.values()
    # Nothing from the environment but the model: a demo must not touch a real broker or Redis.
    chosen = given.model_dump(include={"model", "base_model", "threshold"}, exclude_none=True)
    chosen |= {
        "broker": f"{broker.host}:{broker.port}",
        "max_record_bytes": 500_000,
    }
    chosen["kafka_version"] = "2.3"  # the embedded broker garbles its answer to newer handshakes
    settings = Settings.model_construct(**chosen, http_port=given.port(0))
    for topic in settings.topics:
        host.list_topics(topic, timeout=10)
    environment = {k: v for k, v in os.environ.items() if not k.upper().startswith("TONFALL_")}
    environment |= {f"TONFALL_{name.upper()}": str(value) for name, value in chosen.items()}
    command = [sys.executable, "-P", "-m", "worker", "worker", "--port", "0"]
    with subprocess.Popen(command, env=environment) as worker:
        try:
            yield settings, lambda: worker.poll() is None
        finally:
            worker.terminate()


def feed(settings: Settings, until: float, alive: Callable[[], bool]) -> Iterator[list[Any]]:
    """Send posts one by one, and yield the records that answer each. At least one is sent."""
    samples = _SAMPLES.read_text(encoding="utf-8").splitlines()
    with open_consumer(settings) as consumer, open_sender(settings) as (_, send):
        answers, began = follow(consumer, [settings.output_topic], None), time.monotonic()
        for number in count():
            text = samples[number % len(samples)]
            post = {"id": str(number + 1), "text": text, "created_at": datetime.now(UTC)}
            send([(number, (None, orjson.dumps(post), ()))])
            sent = time.monotonic()
            while not (records := next(answers)):
                if not alive() or time.monotonic() - sent > _PATIENCE_S:
                    raise TonfallError("The demo's worker does not answer: see its log above.")
            yield records
            if number == 0:  # the worker's start is not part of the time asked for
                until += time.monotonic() - began
            if time.monotonic() >= until:
                return
            time.sleep(_SECONDS_BETWEEN_POSTS)
