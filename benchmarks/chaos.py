"""`make chaos`: a million records through seeded faults, and a check that the check can fail."""

import argparse
import random
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import orjson
import psutil

from tests.support.faulty_worker import COMMAND as FAULTY
from tests.support.services import Kafka, Redis, wait_until
from tests.support.stream import Stream, posts

MOST_MEGABYTES = 300


class Fleet:
    """Two workers, restarted whenever one ends, as a process manager would."""

    def __init__(self, stream, redis, command):
        self.stream, self.redis, self.samples = stream, redis, []
        self._start = lambda: stream.start(command=command, redis_url=redis.url)
        self.workers, self.over = [self._start(), self._start()], threading.Event()
        self.keeper = threading.Thread(target=self._keep, daemon=True)
        self.keeper.start()

    def _keep(self):
        while not self.over.wait(0.5):
            self.workers = [w if w.poll() is None else self._start() for w in self.workers]
            with suppress(psutil.Error):
                self.samples.append(
                    max(psutil.Process(w.pid).memory_info().rss for w in self.workers) / 1e6
                )

    def kill_worker(self, rng):
        rng.choice(self.workers).kill()

    def freeze_worker(self, rng):
        _freeze(rng.choice(self.workers), self.stream.settings["session_timeout_s"] + 2)

    def restart_broker(self, _):
        self.stream.kafka.stop()
        self.stream.kafka.start()

    def stop_redis(self, _):
        self.redis.stop()
        time.sleep(1)
        self.redis.start()

    def freeze_redis(self, _):
        _freeze(self.redis.process, 2)

    def refuse_writes(self, _):
        self.stream.limit(self.stream.labeled, 100)
        time.sleep(2)
        self.stream.limit(self.stream.labeled, 1_000_000)


FAULTS = (
    Fleet.kill_worker,
    Fleet.freeze_worker,
    Fleet.restart_broker,
    Fleet.stop_redis,
    Fleet.freeze_redis,
    Fleet.refuse_writes,
)


def _freeze(process, seconds):
    process.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    process.send_signal(signal.SIGCONT)


def run(stream, redis, records, faults, rng, command=None):
    """Each fault strikes while the workers are busy with a fresh share of the records."""
    stream.create_all(partitions=6)
    fleet, share = Fleet(stream, redis, command), -(-records // len(faults))
    for turn, fault in enumerate(faults):
        sent = turn * share
        wait_until(
            lambda: all(w.get("/readyz")[0] == 200 for w in fleet.workers), "both workers", 180
        )
        stream.produce(posts(min(share, records - sent), sent))
        before = sum(stream.ends(stream.labeled).values())
        print(f"{fault.__name__}, with {before:,} events out of {sent + share:,} sent", flush=True)
        fault(fleet, rng)
    stream.drain(600)
    fleet.over.set()
    fleet.keeper.join()

    seen, last, duplicates, out_of_order = set(), {}, 0, 0
    for record in stream.records(stream.labeled):
        number = int(orjson.loads(record.value())["id"])
        if number in seen:
            duplicates += 1
            continue
        seen.add(number)
        out_of_order += number < last.get(record.key(), -1)
        last[record.key()] = number
    half = len(fleet.samples) // 2
    return {
        "lost": len(set(range(records)) - seen),
        "duplicates": duplicates,
        "out of order": out_of_order,
        "peak MB in each half": [
            round(max(part)) for part in (fleet.samples[:half], fleet.samples[half:])
        ],
    }


def passes(result):
    early, late = result["peak MB in each half"]
    return (
        not result["lost"]
        and not result["out of order"]
        and late < min(1.2 * early, MOST_MEGABYTES)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--faults", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    faults = [FAULTS[turn % len(FAULTS)] for turn in range(options.faults)]
    rng.shuffle(faults)
    with (
        tempfile.TemporaryDirectory() as name,
        Kafka(Path(name)) as kafka,
        Redis(Path(name)) as redis,
    ):
        with Stream(kafka, Path(name)) as stream:
            result = run(stream, redis, options.records, faults, rng)
        print("Result:", result, flush=True)
        with Stream(kafka, Path(name)) as stream:
            faults = [Fleet.kill_worker, Fleet.refuse_writes]
            broken = run(stream, redis, 200_000, faults, rng, [*FAULTY, "committing_early"])
        print("With the commit rule broken on purpose:", broken)
    if not passes(result):
        sys.exit("FAILED")
    if not broken["lost"]:
        sys.exit("FAILED: the broken commit rule went unnoticed")
    print("PASSED")


if __name__ == "__main__":
    main()
