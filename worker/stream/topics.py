"""Makes sure that the topics exist, and learns how large a record each takes."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource

from models import TonfallError
from worker.settings import Settings
from worker.stream.connection import blocking_options, explained

_DEFAULT_LIMIT, _SMALLEST_LIMIT = 1_000_000, 2000


class Topic(NamedTuple):
    name: str
    partitions: int
    limit: int
    """The most bytes in a batch of records."""


def ensure_topics(settings: Settings, names: Sequence[str]) -> list[Topic]:
    """A missing topic gets as many partitions as the input topic has."""
    with explained(settings), KafkaAdminClient(**blocking_options(settings)) as admin:

        def partitions(name: str) -> int:
            return len(admin.describe_topics([name])[0]["partitions"])

        existing = admin.list_topics()
        if missing := [name for name in names if name not in existing]:
            known = settings.input_topic in existing
            count = partitions(settings.input_topic) if known else settings.partitions
            for name in missing:
                with suppress(errors.TopicAlreadyExistsError):
                    admin.create_topics({name: {"num_partitions": count}})
            admin.wait_for_topics(missing)
        return [
            Topic(name, partitions(name), settings.max_record_bytes or _limit(admin, name))
            for name in names
        ]


def _limit(admin: KafkaAdminClient, name: str) -> int:
    try:
        found = admin.describe_configs([ConfigResource("TOPIC", name)], config_filter="all")
        limit = int(found["topic"][name]["max.message.bytes"]["value"])
    except errors.KafkaError, KeyError:  # managed brokers may keep their settings to themselves
        return _DEFAULT_LIMIT
    if limit < _SMALLEST_LIMIT:
        raise TonfallError(
            f"The topic {name} takes only {limit} bytes: raise its max.message.bytes."
        )
    return limit
