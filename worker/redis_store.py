"""Embeddings in Redis. Whatever Redis does, no verdict changes and the worker goes on."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b
from zlib import crc32

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from models import TonfallError
from worker.logs import logger

EXPIRY_S = 24 * 3600
_TIMEOUT_S = 0.25
_REST_S = 10
"""How long Redis is left alone after a failure, so that an outage costs little time."""
_MOST_WAITING_WRITES = 8


class RedisStore:
    def __init__(self, url: str) -> None:
        try:
            self._redis = redis.Redis.from_url(
                url,
                socket_timeout=_TIMEOUT_S,
                socket_connect_timeout=_TIMEOUT_S,
                retry=Retry(NoBackoff(), 0),
            )
        except ValueError:
            raise TonfallError("Bad setting TONFALL_REDIS_URL: give redis://host:port/0.") from None
        self._writer = ThreadPoolExecutor(1, "redis")
        self._room = threading.Semaphore(_MOST_WAITING_WRITES)
        self._resting_until = 0.0
        self._reported: set[str] = set()

    def get(self, model: str, names: Sequence[str]) -> list[bytes | None]:
        if time.monotonic() < self._resting_until:
            return [None] * len(names)
        keys = _keys(model, names)
        try:
            values = self._redis.mget(keys)
            return [self._opened(key, value) for key, value in zip(keys, values, strict=True)]
        except Exception as error:
            self._failed(error)
            return [None] * len(names)

    def put(self, model: str, embeddings: dict[str, bytes]) -> None:
        """Returns at once. Writes that Redis cannot keep up with are dropped."""
        if time.monotonic() >= self._resting_until and self._room.acquire(blocking=False):
            self._writer.submit(self._write, model, embeddings)

    def _write(self, model: str, embeddings: dict[str, bytes]) -> None:
        try:
            if time.monotonic() >= self._resting_until:
                keys = _keys(model, list(embeddings))
                pairs = [
                    (k, _seal(k, v) + v) for k, v in zip(keys, embeddings.values(), strict=True)
                ]
                for start in range(0, len(pairs), 1000):
                    flat = [part for pair in pairs[start : start + 1000] for part in pair]
                    self._redis.eval(_SET_ALL, len(flat) // 2, *flat[::2], *flat[1::2])
        except Exception as error:
            self._failed(error)
        finally:
            self._room.release()

    def _opened(self, key: bytes, value: object) -> bytes | None:
        if not isinstance(value, bytes):
            return None
        if value[:4] == _seal(key, value[4:]):
            return value[4:]
        self._say_once("Redis holds damaged embeddings; computing them again")
        return None

    def _failed(self, error: Exception) -> None:
        self._resting_until = time.monotonic() + _REST_S
        self._say_once("Redis is unavailable; going on without it", error=type(error).__name__)

    def _say_once(self, message: str, **facts: str) -> None:
        if message not in self._reported:
            self._reported.add(message)
            logger().warning(message, **facts)


# One command for many keys: a pipeline of single SETs costs the client several times the CPU.
_SET_ALL = f"for i, key in ipairs(KEYS) do redis.call('SET', key, ARGV[i], 'EX', {EXPIRY_S}) end"


def _keys(model: str, names: Sequence[str]) -> list[bytes]:
    prefix = f"tonfall:{model[:16]}:".encode()
    return [prefix + blake2b(name.encode(), digest_size=16).hexdigest().encode() for name in names]


def _seal(key: bytes, value: bytes) -> bytes:
    """A checksum over key and value, so that neither garbage nor a moved value is believed."""
    return crc32(value, crc32(key)).to_bytes(4)
