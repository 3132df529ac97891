"""Whatever Redis does, no verdict changes."""

import signal

import pytest
import trustme
from redis import Redis as Client

from models import Classifier
from tests.conftest import needed
from tests.support.services import Redis
from worker.redis_store import RedisStore

POSTS = ["Du Geheimwort Volltrottel", "Schönes Wetter in Unterwürzbach"]


def through(url):
    store = RedisStore(url)
    classifier = Classifier("fast", store=store)
    verdicts = classifier.classify(POSTS)
    store._writer.shutdown()
    return verdicts, classifier.lookups["redis"]


def test_keys_name_the_bundle_hold_no_text_and_expire(redis, fast):
    assert [through(redis.url), through(redis.url)] == [(fast.classify(POSTS), n) for n in (0, 7)]
    client = Client.from_url(redis.url)
    for key in client.scan_iter():
        assert fast.bundle.hash[:16].encode() in key
        assert b"geheimwort" not in (key + client.get(key)).lower()
        assert client.ttl(key) > 0


@pytest.mark.parametrize("damage", ["empty", "zeros", "moved", "list"])
def test_garbage_is_computed_again(redis, fast, damage):
    through(redis.url)
    client = Client.from_url(redis.url)
    keys = list(client.scan_iter())
    values = client.mget(keys)
    for key, other in zip(keys, values[1:] + values[:1], strict=True):
        client.delete(key)
        write = client.rpush if damage == "list" else client.set
        write(key, {"empty": b"", "zeros": bytes(len(other))}.get(damage, other))
    assert through(redis.url) == (fast.classify(POSTS), 0)


def test_a_frozen_redis_is_left_alone(redis, fast):
    redis.process.send_signal(signal.SIGSTOP)
    assert through(redis.url) == (fast.classify(POSTS), 0)


def test_tls_works_and_verifies_the_certificate(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with needed(), Redis(tmp_path, authority=authority) as server:
        url = server.url.replace("redis:", "rediss:")
        trusted = f"{url}?ssl_ca_certs={tmp_path / 'ca.pem'}"
        assert [through(address)[1] for address in (trusted, trusted, url)] == [0, 7, 0]
