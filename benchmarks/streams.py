"""Kafka to Kafka: cost beside the peers, latency, memory, scaling, and what Redis saves."""

import sys
import time
from collections import defaultdict
from functools import cache
from itertools import cycle, islice

import numpy as np
import orjson
import psutil

from benchmarks.common import RUNS, record, summary
from models import Classifier
from tests.support.services import Redis, wait_until
from tests.support.stream import ROOT, Stream

PEER = [sys.executable, "-m"]
QUIX = ROOT / ".tools/quix/bin/python"
PEER_POSTS = 100_000
"""The peers get fewer posts, since they are slow. Tonfall runs on those too."""


def fill(stream, texts):
    stream.create(stream.raw, 6)
    stream.produce((record(number, text) for number, text in enumerate(texts)), linger_ms=50)
    return stream.raw


def work_off(kafka, folder, topic, expected, command=None, **settings):
    """Start a worker on a backlog, and count all the CPU it has used when the last event is in."""
    with Stream(kafka, folder) as stream:
        stream.create(stream.labeled, 6)
        worker = stream.start(command=command, input_topic=topic, **settings)
        process, peak, first = psutil.Process(worker.pid), 0, None
        while (done := sum(stream.ends(stream.labeled).values())) < len(expected):
            assert worker.poll() is None, worker.log()
            peak = max(peak, process.memory_info().rss)
            first = first or (done and (time.monotonic(), done))
            time.sleep(0.1)
        cpu = sum(sum(p.cpu_times()[:2]) for p in [process, *process.children()])
        result = {"per_cpu_second": done / cpu, "megabytes": peak / 1e6}
        if first:
            result["per_second"] = (done - first[1]) / (time.monotonic() - first[0])
        for stage in () if command else ("decode", "classify", "encode", "publish"):
            result[f"{stage}_us"] = (
                worker.metric(f'tonfall_stage_seconds_sum{{stage="{stage}"}}') / done * 1e6
            )
        worker.terminate()
        events = map(orjson.loads, (r.value() for r in stream.records(stream.labeled)))
        assert {int(e["id"]): e.get("score") for e in events} == dict(enumerate(expected)), (
            "wrong output"
        )
        stream.admin.delete_topics([stream.labeled])[stream.labeled].result()
    return result


@cache
def _scores(texts):
    return [verdict.score for verdict in Classifier("fast").classify(texts)]


def scores(texts):
    return _scores(tuple(texts))


def throughput(kafka, folder, texts):
    expected, few = scores(texts), texts[:PEER_POSTS]
    whole, part = (fill(Stream(kafka, folder), posts) for posts in (texts, few))
    contenders = {
        "tonfall": (whole, expected),
        "quix": (part, expected[: len(few)], [QUIX, "-m", "benchmarks.peers.quix_app"]),
        "faust": (part, expected[: len(few)], [*PEER, "benchmarks.peers.faust_agent"]),
        "tonfall on the peers' posts": (part, expected[: len(few)]),
        "pass-through": (whole, [None] * len(texts), [*PEER, "benchmarks.peers.pass_through"]),
    }
    runs = defaultdict(list)
    for _ in range(RUNS):
        for name, arguments in contenders.items():
            runs[name].append(work_off(kafka, folder, *arguments))
    runs["two processes"].append(work_off(kafka, folder, whole, expected, processes=2))
    with Redis(folder) as redis:
        for name in ("redis cold", "redis warm"):
            runs[name].append(
                work_off(
                    kafka, folder, *contenders["tonfall on the peers' posts"], redis_url=redis.url
                )
            )
    return {
        f"{name}: {measure}": summary([run[measure] for run in results])
        for name, results in runs.items()
        for measure in results[0]
    }


def backlog(kafka, folder, texts):
    expected = list(islice(cycle(scores(texts)), 1_000_000))
    topic = fill(Stream(kafka, folder), islice(cycle(texts), len(expected)))
    return {"megabytes": summary([work_off(kafka, folder, topic, expected)["megabytes"]])}


def latency(kafka, folder, texts):
    """From the call that produces a post to a consumer holding its event, at 1,000 a second."""
    with Stream(kafka, folder) as stream:
        stream.create_all(6)
        worker = stream.start().ready()
        producer, consumer = stream.producer(linger_ms=1), stream.consumer(stream.labeled)
        posts, runs = enumerate(cycle(texts)), []
        for _ in range(RUNS + 1):
            began, sent, delays = time.monotonic(), {}, []
            while len(delays) < 8000:
                assert worker.poll() is None, worker.log()
                while len(sent) < min(8000, (time.monotonic() - began) * 1000):
                    number, text = next(posts)
                    sent[str(number).encode()] = time.monotonic()
                    producer.produce(stream.raw, record(number, text), str(number))
                delays += [time.monotonic() - sent[r.key()] for r in consumer.consume(500, 0.001)]
            runs.append(np.percentile(delays, [50, 99]) * 1000)
    # The first run warms the broker's JIT compiler and the connections.
    return {
        f"{name} ms": summary([run[at] for run in runs[1:]])
        for at, name in enumerate(("p50", "p99"))
    }


def clients(kafka, folder, texts):
    """`send`, `tail`, a topic's `replay`, and the dashboard's consumer, in posts per CPU-second."""
    from benchmarks.common import command, write_lines
    from worker.dashboard.window import Window
    from worker.settings import Settings
    from worker.stream.reading import follow, open_consumer

    rates = {}
    for count in (len(texts) // 35, len(texts) // 35 * 10):
        with Stream(kafka, folder) as stream:
            file = write_lines(folder / "posts.jsonl", texts[:count])
            costs = {"send": command("send", "--file", file, **stream.settings).cpu}
            stream.start()
            wait_until(stream.committed, "the worker")
            stream.drain()
            costs["tail"] = command(
                "tail", "--from-beginning", "--limit", count, **stream.settings
            ).cpu
            audit = ("replay", "--from", "2020-01-01", "--out", folder / stream.group)
            costs["replay --from"] = command(*audit, **stream.settings).cpu
            window, seen, began = Window(), 0, time.process_time()
            with open_consumer(Settings(**stream.settings)) as consumer:
                batches = follow(consumer, [stream.labeled], None)
                while seen < count:
                    window.add(records := next(batches), [])
                    seen += len(records)
            costs["dashboard"] = time.process_time() - began
        rates |= {f"{name}, {count} posts": summary([count / cpu]) for name, cpu in costs.items()}
    return rates
