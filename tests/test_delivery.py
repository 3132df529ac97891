"""Every record is answered, whatever happens to the worker or the broker."""

import asyncio
import signal
import time
from types import SimpleNamespace
from unittest.mock import AsyncMock

import orjson
import pytest

from tests.support.faulty_worker import COMMAND as FAULTY
from tests.support.services import wait_until
from tests.support.stream import ids, posts
from worker.stream import transport

HALT = {"value": orjson.dumps({"id": "halt", "text": "HALT"}), "partition": 0}


def start_held(stream, **settings):
    """A worker that is stuck in the middle of the batch with HALT in it, and its gate."""
    gate = stream.folder / "gate"
    worker = stream.start("holding", gate, command=FAULTY, batch_size=50, **settings)
    wait_until(gate.exists, "the held batch")
    return worker, gate


def test_kill_in_mid_batch(stream):
    stream.create_all()
    stream.produce([*posts(500), HALT, *posts(500, 500)])
    worker, _ = start_held(stream)
    worker.kill()
    assert "halt" not in stream.ids()
    stream.start()
    stream.drain()
    assert set(stream.ids()) == ids(1000) | {"halt"}


def test_broker_restart_with_a_batch_in_hand(stream):
    stream.create_all()
    stream.produce([*posts(500), HALT, *posts(500, 500)])
    worker, gate = start_held(stream)
    stream.kafka.stop()
    gate.unlink()
    time.sleep(2)
    stream.kafka.start()
    stream.produce(posts(200, 1000))
    stream.drain()
    assert worker.poll() is None, worker.log()
    assert set(stream.ids()) == ids(1200) | {"halt"}


def test_a_second_worker_joins_and_leaves_without_a_duplicate(stream):
    stream.create_all()
    first, sent = stream.start(batch_size=20).ready(), 0

    def keep_sending_until(condition):
        def step():
            nonlocal sent
            stream.produce(posts(100, sent))
            sent += 100
            return condition()

        wait_until(step, "the second worker")

    second = stream.start(batch_size=20)
    keep_sending_until(lambda: second.metric("tonfall_records_total") > 0)
    second.terminate()
    keep_sending_until(lambda: second.poll() is not None)
    stream.produce(posts(300, sent))
    stream.drain()
    assert (first.poll(), second.returncode) == (None, 0)
    assert sorted(stream.ids()) == sorted(ids(sent + 300))


def test_sigterm_finishes_the_batch_and_commits(stream):
    stream.create_all()
    stream.produce([*posts(500), HALT, *posts(500, 500)])
    worker, gate = start_held(stream)
    worker.terminate()
    wait_until(lambda: worker.get("/readyz")[0] == 503, "the signal")
    gate.unlink()
    assert worker.wait(10) == 0
    assert "halt" in stream.ids()
    assert sum(stream.committed().values()) == len(stream.ids()) < 1001
    stream.start()
    stream.drain()
    assert sorted(stream.ids()) == sorted(ids(1000) | {"halt"})


def test_a_worker_frozen_past_its_session_rejoins(stream):
    stream.create_all()
    frozen = stream.start().ready()
    frozen.send_signal(signal.SIGSTOP)
    stream.produce(posts(300))
    other = stream.start()
    stream.drain()
    other.terminate()
    frozen.send_signal(signal.SIGCONT)
    stream.produce(posts(300, 300))
    stream.drain()
    assert set(stream.ids()) == ids(600)


def test_faust_fault_1_a_batch_that_raised_is_not_committed(stream):
    stream.create_all(partitions=1)
    stream.produce([*posts(100), b'{"id": "gift", "text": "GIFT geheim"}', *posts(100, 100)])
    worker = stream.start("raising", command=FAULTY, batch_size=30)
    assert worker.wait(60) == 1
    assert stream.committed().get(0, 0) <= 100
    assert "RuntimeError" in worker.log()
    assert "geheim" not in worker.log()
    assert "Wetter" not in worker.log()
    stream.start()
    stream.drain()
    assert set(stream.ids()) == ids(200) | {"gift"}


def test_faust_fault_2_a_refused_send_is_not_committed(stream):
    stream.create_all()
    worker = stream.start().ready()
    stream.limit(stream.labeled, 100)
    time.sleep(1)
    stream.produce(posts(100))
    assert worker.wait(60) == 1
    assert stream.committed() == {}
    assert "refused a record's size" in worker.log()
    stream.limit(stream.labeled, 1_000_000)
    stream.start()
    stream.drain()
    assert set(stream.ids()) == ids(100)


def test_faust_fault_3_an_undecodable_record_neither_vanishes_nor_stalls(stream):
    stream.create_all(partitions=1)
    bad = {"key": b"\xff", "value": b"\xff\xfe\x00", "headers": [("trace", b"t1")]}
    stream.produce([*posts(5), bad, *posts(5, 5)])
    stream.start()
    stream.drain()
    assert stream.ids() == [str(number) for number in range(10)]
    [letter] = stream.records(stream.dead)
    assert (letter.key(), letter.value()) == (bad["key"], bad["value"])
    wanted = {"trace": b"t1", "tonfall.cause": b"not_utf8", "tonfall.offset": b"5"}
    assert wanted.items() <= dict(letter.headers()).items()


def test_faust_fault_4_no_commit_passes_an_unanswered_record_or_stalls_at_a_gap(stream):
    stream.create_all(partitions=1)
    producer = stream.producer(transactional_id=stream.group)
    producer.init_transactions(60)
    for records, keep in (
        (posts(60), True),
        (posts(9, 900), False),
        ([HALT], True),
        (posts(60, 60), True),
        (posts(9, 900), False),
    ):
        producer.begin_transaction()
        for record in records:
            producer.produce(stream.raw, **record)
        producer.flush()
        (producer.commit_transaction if keep else producer.abort_transaction)(60)
    [halt] = [r.offset() for r in stream.records(stream.raw) if b"HALT" in r.value()]
    worker, gate = start_held(stream, stall_s=2)
    wait_until(lambda: worker.get("/healthz")[0] == 503, "the stall to show")
    assert 0 < stream.committed()[0] <= halt
    assert worker.metric("tonfall_lag") > 0
    gate.unlink()
    stream.drain()
    assert sorted(stream.ids()) == sorted(ids(120) | {"halt"}), "aborted records get no event"
    assert worker.get("/healthz")[0] == 200


def test_faust_fault_5_a_rebalance_before_the_first_commit_skips_nothing(stream):
    stream.create_all()
    stream.produce(posts(3000))
    slow = stream.start("never_committing", command=FAULTY, batch_size=25)
    wait_until(lambda: slow.metric("tonfall_records_total") > 0, "the first batch")
    assert stream.committed() == {}
    other = stream.start()
    wait_until(lambda: other.metric("tonfall_records_total") > 0, "the rebalance")
    wait_until(lambda: set(stream.ids()) == ids(3000), "every answer")
    assert (slow.poll(), other.poll()) == (None, None)


@pytest.mark.parametrize(("then", "records"), [("same", [1, 2, 3]), ("rebalanced", [3])])
def test_a_batch_is_topped_up_in_order_and_never_across_a_rebalance(then, records):
    assignments = {"same": object(), "rebalanced": object()}
    polls = [
        transport.Batch([1, 2], {0: 3}, assignments["same"]),
        transport.Batch([3], {0: 4}, assignments[then]),
    ]
    thread = SimpleNamespace(_poll=AsyncMock(side_effect=polls))
    batch = asyncio.run(transport._Thread.fetch(thread, 10))
    assert (batch.records, batch.ends, batch.assignment) == (records, {0: 4}, assignments[then])
    assert [call.args[0] for call in thread._poll.await_args_list] == [10, 8]


def test_a_batch_slower_than_the_session_keeps_the_worker_in_the_group(stream):
    stream.create_all(partitions=1)
    stream.produce([HALT, *posts(20)])
    worker, gate = start_held(stream)
    time.sleep(stream.settings["session_timeout_s"] + 2)
    gate.unlink()
    stream.drain()
    assert sorted(stream.ids()) == sorted(ids(20) | {"halt"})
    assert "waiting for the group" not in worker.log()


@pytest.mark.parametrize("reader", ["worker", "replay"])
def test_compressed_and_compacted_topics_are_read_to_the_end(stream, reader):
    stream.create(
        stream.raw, 1, cleanup_policy="compact", segment_ms=100, min_cleanable_dirty_ratio=0
    )
    for number, codec in enumerate(("gzip", "snappy", "lz4", "zstd")):
        kept = ({**post, "key": post["value"]} for post in posts(50, 50 * number))
        stream.produce([*kept, *posts(200, 1000)], compression_type=codec)
        time.sleep(0.2)

    def surviving():
        return sorted(orjson.loads(record.value())["id"] for record in stream.records(stream.raw))

    stream.produce(posts(1, 5000))
    wait_until(lambda: len(surviving()) <= 200 + 97 + 1, "compaction")
    if reader == "worker":
        stream.start()
        stream.drain()
        answered = stream.ids()
    else:
        stream.run("replay", "--from", "2020-01-01", "--out", stream.folder / "audit")
        lines = (stream.folder / "audit" / "events.jsonl").read_bytes().splitlines()
        answered = [orjson.loads(line)["id"] for line in lines]
    assert sorted(answered) == surviving()
    assert ids(200) < set(answered)
