"""The worker and the commands around it, on real Kafka."""

import json

import psutil
import pytest
import trustme

from tests.support.services import PASSWORD, USER, free_port, wait_until
from tests.support.slow_link import slow_link
from tests.support.stream import ids, posts, tonfall


def test_records_become_events_dead_letters_or_counted_skips(stream):
    worker = stream.start().ready()  # it creates all three topics
    records = [
        {
            "key": b"k",
            "value": "@max Du Volltrottel 😀",
            "headers": [("trace", b"1"), ("none", None)],
        },
        {"value": '{"id": 7, "text": "Schönen Feierabend"}'},
        {"key": b"gone", "value": None},
        {"value": '{"delete": {"status": {"id_str": "3"}}}'},
        {"value": '{"text": "streng geheim'},
        {"value": "geheim " * 15_000},
    ]
    stream.produce([record | {"partition": 2} for record in records])
    stream.drain()
    first, second = stream.records(stream.labeled)
    assert (first.key(), first.headers(), second.key()) == (b"k", records[0]["headers"], b"7")
    [alone] = tonfall("classify", records[0]["value"]).events
    source = {"topic": stream.raw, "partition": 2, "offset": 0}
    assert json.loads(first.value()) == alone | {"id": f"{stream.raw}:2:0", "source": source}
    causes = [dict(letter.headers())["tonfall.cause"] for letter in stream.records(stream.dead)]
    assert causes == [b"bad_json", b"too_long"]
    for outcome in ("event", "dead_letter", "skipped"):
        assert worker.metric(f'tonfall_records_total{{outcome="{outcome}"}}') == 2
    assert worker.metric('tonfall_labels_total{category="INSULT",label="OFFENSE"}') == 1
    assert all(json.loads(line)["event"] for line in worker.log().splitlines())
    assert "geheim" not in worker.log()
    assert [worker.get(path)[0] for path in ("/", "/graph", "/router", "/table")] == [404] * 4


def test_what_is_too_large_for_its_topic_is_cut_and_says_so(stream):
    stream.create(stream.raw, 1)
    stream.create(stream.labeled, 1, max_message_bytes=20_000)
    stream.create(stream.dead, 1, max_message_bytes=10_000)
    large = b"Wort " * 6000
    stream.produce([*posts(200), large, {"key": b"k" * 15_000, "value": b"\xff"}, *posts(200, 200)])
    stream.start()
    stream.drain()
    assert set(stream.ids()) == ids(400)
    cut, keyless = stream.records(stream.dead)
    facts = dict(cut.headers())
    assert (facts["tonfall.cause"], facts["tonfall.truncated"]) == (b"too_large", b"30000")
    assert (facts["tonfall.topic"], facts["tonfall.offset"]) == (stream.raw.encode(), b"200")
    assert large.startswith(cut.value())
    assert len(cut.value()) > 9000
    assert dict(keyless.headers())["tonfall.offset"] == b"201"
    assert "Sent 0 dead letters" in stream.run("send", "--dead-letters").stderr


def test_send_and_tail(stream):
    sheet = stream.folder / "posts.csv"
    sheet.write_text("id;text\na;Guten Tag\nb;zu;viele\nc;Du Depp\n")
    sent = stream.run("send", "--file", sheet)
    assert (sent.returncode, "line 3" in sent.stderr) == (1, True)
    assert stream.run("send", "Hallo Welt").returncode == 0
    stream.start()
    stream.drain()
    events = stream.run("tail", "--limit", 3).events
    assert sorted(event["text"] for event in events) == ["Du Depp", "Guten Tag", "Hallo Welt"]


def test_dead_letters_go_back_once_after_a_fix(stream):
    stream.create_all()
    stream.produce(
        [{"key": "k", "value": '{"id": "a", "post": {"body": "Hallo"}}', "headers": [("h", b"1")]}]
    )
    worker = stream.start()
    stream.drain()
    worker.terminate()
    [letter] = stream.records(stream.dead)
    twin = {
        "key": letter.key(),
        "value": letter.value(),
        "headers": letter.headers(),
        "partition": letter.partition(),
    }
    stream.produce([twin], stream.dead)
    assert "Sent 1 dead" in stream.run("send", "--dead-letters").stderr
    stream.produce([twin], stream.dead)
    assert "Sent 0 dead" in stream.run("send", "--dead-letters").stderr
    stream.start("--text-field", "post.body")
    stream.drain()
    [record] = stream.records(stream.labeled)
    assert (record.key(), record.headers(), stream.ids()) == (b"k", [("h", b"1")], ["a"])


def test_processes_share_the_work_and_one_endpoint(stream):
    stream.create_all(partitions=4)
    worker = stream.start("--processes", 2).ready()
    group = stream.admin.describe_consumer_groups([stream.group])[stream.group].result()
    assert len(group.members) == 2
    stream.produce(posts(1000))
    stream.drain()
    assert worker.metric("tonfall_records_total") == 1000
    children = psutil.Process(worker.pid).children()
    worker.terminate()
    assert worker.wait(10) == 0
    assert psutil.wait_procs(children, 5)[1] == []


def test_events_are_the_same_with_redis_cold_warm_and_stopped_in_mid_run(stream, redis):
    stream.create_all(partitions=1)
    texts = [f"Du Hohlkopf{chr(97 + n % 26)}{chr(97 + n // 26)} nervst" for n in range(300)]
    stream.produce(texts[:100])
    cold = stream.start(redis_url=redis.url)
    stream.drain()
    cold.terminate()
    stream.produce(texts[:100])
    warm = stream.start(redis_url=redis.url)
    stream.drain()
    assert warm.metric('tonfall_cache_lookups_total{tier="redis"}') > 100
    redis.stop()
    for part in (texts[100:200], texts[200:]):
        stream.produce(part)
        stream.drain()
    assert warm.log().count("Redis is unavailable") == 1
    blank = {"id": None, "source": None}
    wanted = tonfall("classify", *texts[:100], *texts).events
    assert [event | blank for event in stream.events()] == [event | blank for event in wanted]


def secured(stream, **changes):
    login = {"sasl_username": USER, "sasl_password": PASSWORD, "ssl_cafile": stream.kafka.authority}
    return {"broker": stream.kafka.secure_address} | login | changes


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_every_client_speaks_sasl_over_tls(stream, mechanism):
    settings = secured(stream, sasl_mechanism=mechanism)
    worker = stream.start(**settings)
    assert stream.run("send", "Guten Tag", **settings).returncode == 0
    wait_until(lambda: worker.metric("tonfall_records_total") == 1, "the event")
    assert stream.run("tail", "--limit", 1, **settings).events[0]["text"] == "Guten Tag"
    audit = stream.folder / "audit"
    assert stream.run("replay", "--from", "2020-01-01", "--out", audit, **settings).returncode == 0
    assert PASSWORD not in worker.log() + "".join(path.read_text() for path in audit.iterdir())


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        ("worker", "password"),
        ("tail", "scram password"),
        ("worker", "authority"),
        ("tail", "host name"),
    ],
)
def test_a_wrong_password_or_certificate_gives_one_line(stream, command, fault):
    trustme.CA().cert_pem.write_to_path(stranger := stream.folder / "stranger.pem")
    changes, cause = {
        "password": ({"sasl_password": "wrong-secret"}, "refused the login"),
        "scram password": (
            {"sasl_password": "wrong-secret", "sasl_mechanism": "SCRAM-SHA-512"},
            "refused the login",
        ),
        "authority": ({"ssl_cafile": stranger}, "certificate"),
        "host name": (
            {"broker": stream.kafka.secure_address.replace("127.0.0.1", "localhost")},
            "certificate",
        ),
    }[fault]
    done = stream.run(command, http_port=0, **secured(stream, **changes))
    [line] = done.stderr.splitlines()
    assert (done.returncode, cause in line, "wrong-secret" in line) == (1, True, False), line


def test_a_refused_login_is_named_when_the_broker_hangs_up_with_it(stream):
    with slow_link(int(stream.kafka.secure_address.split(":")[1])) as address:
        done = stream.run("tail", **secured(stream, broker=address, sasl_password="wrong-secret"))
    [line] = done.stderr.splitlines()
    assert "refused the login" in line


def test_an_unreachable_broker_gives_one_line():
    done = tonfall("worker", broker=f"127.0.0.1:{free_port()}", http_port=0)
    [line] = done.stderr.splitlines()
    assert (done.returncode, "TONFALL_BROKER" in line) == (1, True)
