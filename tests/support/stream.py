"""Topics and worker processes of one test, benchmark or chaos run."""

import os
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import orjson
from confluent_kafka import (
    Consumer,
    ConsumerGroupTopicPartitions,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewTopic,
    OffsetSpec,
)

from tests.support.services import free_port, wait_until

ROOT = Path(__file__).parents[2]
TONFALL = [sys.executable, "-m", "worker"]


def environment(**settings):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TONFALL_")}
    return clean | {f"TONFALL_{name.upper()}": str(value) for name, value in settings.items()}


def tonfall(*arguments, stdin=b"", **settings):
    """Run the command to its end. Output comes as text, and as `events`."""
    command = [*TONFALL, *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, capture_output=True, env=environment(**settings), timeout=300
    )
    with suppress(ValueError):
        done.events = [orjson.loads(line) for line in done.stdout.splitlines()]
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


class Worker(subprocess.Popen):
    def __init__(self, command, folder, settings):
        self.port, self._log = free_port(), folder / f"worker-{uuid.uuid4().hex}.log"
        with self._log.open("wb") as log:
            env = environment(http_port=self.port, **settings)
            super().__init__(command, env=env, cwd=ROOT, stdout=log, stderr=log)

    def log(self):
        return self._log.read_text()

    def get(self, path):
        try:
            with urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=5) as response:
                return response.status, response.read().decode()
        except HTTPError as error:
            return error.code, ""
        except OSError:
            return None, ""

    def metric(self, name):
        lines = self.get("/metrics")[1].splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def ready(self):
        wait_until(lambda: self.get("/readyz")[0] == 200 or self.poll() is not None, "the worker")
        assert self.poll() is None, self.log()
        return self


class Stream:
    """It checks the worker with librdkafka, a client that the worker does not use."""

    def __init__(self, kafka, folder):
        self.kafka, self.folder, self.group = kafka, folder, uuid.uuid4().hex[:12]
        self.raw, self.labeled, self.dead = (
            f"{self.group}.{n}" for n in ("raw", "labeled", "dead")
        )
        self.client = {
            "bootstrap.servers": kafka.address,
            "log_level": 0,
            "reconnect.backoff.max.ms": 500,
        }
        self.admin, self.workers = AdminClient(self.client), []
        self.settings = {
            "broker": kafka.address, "group": self.group, "session_timeout_s": 6,
            "input_topic": self.raw, "output_topic": self.labeled, "dead_letter_topic": self.dead,
        }  # fmt: skip

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()
            worker.wait()

    def create(self, topic, partitions=3, **config):
        config = {name.replace("_", "."): str(value) for name, value in config.items()}
        self.admin.create_topics([NewTopic(topic, partitions, 1, config=config)])[topic].result()

        def served():
            with suppress(KafkaException):
                return len(self.partitions(topic)) == partitions and self.ends(topic)

        wait_until(served, "the topic")

    def create_all(self, partitions=3):
        for topic in (self.raw, self.labeled, self.dead):
            self.create(topic, partitions)

    def limit(self, topic, size):
        entry = ConfigEntry(
            "max.message.bytes", str(size), incremental_operation=AlterConfigOpType.SET
        )
        change = ConfigResource("topic", topic, incremental_configs=[entry])
        self.admin.incremental_alter_configs([change])[change].result()

    def partitions(self, topic):
        return sorted(self.admin.list_topics(topic, timeout=30).topics[topic].partitions)

    def producer(self, **config):
        config = {name.replace("_", "."): value for name, value in config.items()}
        return Producer(self.client | {"enable.idempotence": True} | config)

    def produce(self, records, topic=None, **config):
        """Each record is a value, or the keywords of `Producer.produce`."""
        producer, failures = self.producer(**config), []
        for number, record in enumerate(records):
            options = record if isinstance(record, dict) else {"value": record}
            producer.produce(
                topic or self.raw, **options, on_delivery=lambda e, _: e and failures.append(e)
            )
            if number % 20_000 == 0:
                producer.flush(60)
        assert (producer.flush(60), failures) == (0, [])

    def start(self, *arguments, command=None, **settings):
        command = command or [*TONFALL, "worker"]
        self.workers.append(
            Worker([*command, *map(str, arguments)], self.folder, self.settings | settings)
        )
        return self.workers[-1]

    def run(self, *arguments, **settings):
        return tonfall(*arguments, **self.settings | settings)

    def ends(self, topic):
        asked = {
            TopicPartition(topic, number): OffsetSpec.latest() for number in self.partitions(topic)
        }
        return {
            tp.partition: found.result().offset
            for tp, found in self.admin.list_offsets(asked).items()
        }

    def committed(self):
        asked = [ConsumerGroupTopicPartitions(self.group)]
        found = self.admin.list_consumer_group_offsets(asked)[self.group].result()
        return {tp.partition: tp.offset for tp in found.topic_partitions if tp.offset > 0}

    def drain(self, seconds=90):
        """Wait until the group has committed the whole input topic."""

        def caught_up():
            with suppress(KafkaException):
                return self.committed() == {n: end for n, end in self.ends(self.raw).items() if end}

        try:
            wait_until(caught_up, "the last commit", seconds)
        except TimeoutError as error:
            raise TimeoutError([worker.log()[-1500:] for worker in self.workers]) from error

    def consumer(self, topic, **config):
        consumer = Consumer(
            self.client | {"group.id": "reader", "enable.auto.commit": False} | config
        )
        consumer.assign([TopicPartition(topic, number, -2) for number in self.partitions(topic)])
        return consumer

    def records(self, topic):
        """All that the topic holds now."""
        open_partitions, deadline = set(self.partitions(topic)), time.monotonic() + 300
        consumer = self.consumer(topic, **{"enable.partition.eof": True, "fetch.wait.max.ms": 20})
        while open_partitions:
            assert time.monotonic() < deadline
            for record in consumer.consume(5000, 0.05):
                if record.error():
                    open_partitions.discard(record.partition())
                else:
                    yield record
        consumer.close()

    def events(self):
        return [orjson.loads(record.value()) for record in self.records(self.labeled)]

    def ids(self):
        return [event["id"] for event in self.events()]


def posts(count, start=0):
    """Keyed records whose ids count up."""
    texts = ("Schönes Wetter heute, Tag {}", "Du elender Volltrottel Nummer {}")
    for number in range(start, start + count):
        value = orjson.dumps({"id": str(number), "text": texts[number % 5 == 0].format(number)})
        yield {"key": f"user-{number % 97}", "value": value}


def ids(count):
    return {str(number) for number in range(count)}
