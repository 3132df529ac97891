"""One set of connection settings for every Kafka client, and one line for each way it fails."""

import asyncio
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import aiokafka.errors
import kafka.errors
from aiokafka.conn import collect_hosts, create_conn

from models import TonfallError
from worker.logs import logger
from worker.settings import Settings

CONNECT_TIMEOUT_MS = 5000


def client_options(settings: Settings) -> dict[str, Any]:
    """aiokafka and kafka-python name these alike."""
    logger()
    options: dict[str, Any] = {
        "bootstrap_servers": settings.broker.split(","),
        "client_id": "tonfall",
        "security_protocol": settings.protocol,
    }
    if settings.protocol.endswith("SSL"):
        options["ssl_context"] = _tls(settings)
    if settings.protocol.startswith("SASL") and settings.sasl_password:
        options["sasl_mechanism"] = settings.sasl_mechanism
        options["sasl_plain_username"] = settings.sasl_username
        options["sasl_plain_password"] = settings.sasl_password.get_secret_value()
    return options


def blocking_options(settings: Settings) -> dict[str, Any]:
    """For kafka-python."""
    version = settings.kafka_version and tuple(map(int, settings.kafka_version.split(".")))
    return client_options(settings) | {
        "bootstrap_timeout_ms": CONNECT_TIMEOUT_MS,
        "api_version": version,
    }


def _tls(settings: Settings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ssl_cafile)
        if settings.ssl_certfile:
            context.load_cert_chain(settings.ssl_certfile, settings.ssl_keyfile, password="")
    except OSError as error:
        raise TonfallError(
            f"Cannot load the TLS files ({error.strerror}): check TONFALL_SSL_CAFILE, "
            "TONFALL_SSL_CERTFILE and TONFALL_SSL_KEYFILE."
        ) from error
    return context


@contextmanager
def explained(settings: Settings) -> Iterator[None]:
    """Turn a Kafka client's error into a line that says what to do."""
    try:
        yield
    except (kafka.errors.KafkaError, aiokafka.errors.KafkaError, ssl.SSLError) as error:
        timed_out = isinstance(error, kafka.errors.KafkaTimeoutError)
        cause = (timed_out and asyncio.run(_refusal(settings))) or error
        raise TonfallError(_explain(type(cause).__name__, str(cause), settings)) from None


async def _refusal(settings: Settings) -> BaseException | None:
    """Why a broker turns this client away, if one does.

    kafka-python raises a bare timeout for every cause. Even its log may lack the cause: it drops
    an answer that arrives together with the end of the connection, as a refused login often does.
    """
    options = client_options(settings) | {"request_timeout_ms": CONNECT_TIMEOUT_MS}

    async def connect(host: str, port: int) -> None:
        (await create_conn(host, port, **options)).close()

    attempts = [connect(*place[:2]) for place in collect_hosts(options.pop("bootstrap_servers"))]
    refusals = (ssl.SSLCertVerificationError, aiokafka.errors.BrokerResponseError)
    results = await asyncio.gather(*attempts, return_exceptions=True)
    return next((result for result in results if isinstance(result, refusals)), None)


def _explain(name: str, detail: str, settings: Settings) -> str:
    where, words = f"Kafka at {settings.broker}", f"{name} {detail}".lower()
    if "certificate" in words:
        return f"{where} has no valid certificate: check TONFALL_SSL_CAFILE and the host name."
    if "saslmechanism" in words or "authenticationfailed" in words:
        return (
            f"{where} refused the login: check TONFALL_SASL_USERNAME, TONFALL_SASL_PASSWORD "
            "and TONFALL_SASL_MECHANISM."
        )
    if "authorization" in words:
        return f"{where} denied access ({name}): grant this user the topics and the group."
    if "outofrange" in name.lower():
        return f"{where} removed records while they were being read: start again in a new folder."
    if "toolarge" in name.lower():
        return (
            f"{where} refused a record's size: set TONFALL_MAX_RECORD_BYTES to the topic's limit."
        )
    if any(word in words for word in ("timeout", "connection", "nobrokers", "ssl")):
        return (
            f"Cannot reach {where} over {settings.protocol}: start it, or check TONFALL_BROKER "
            "and TONFALL_SECURITY_PROTOCOL."
        )
    return f"{where} answered {name}: see the broker's log."
