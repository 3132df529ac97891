"""Settings, from flags or from `TONFALL_…` in the environment."""

import gc
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from models import Classifier, TonfallError
from worker.pipeline import Pipeline
from worker.posts.post import Fields

Name = Annotated[str, Field(pattern=r"^[a-zA-Z0-9._-]{1,249}$")]

_ADDRESS = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::(\d{1,5}))?")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TONFALL_", env_ignore_empty=True, frozen=True)

    broker: str = "localhost:9092"
    input_topic: Name = "tweets.raw"
    output_topic: Name = "tweets.labeled"
    dead_letter_topic: Name = "tweets.dead"
    group: Name = "tonfall"
    kafka_version: str | None = Field(None, pattern=r"^\d+\.\d+$")
    partitions: int = Field(6, ge=1)
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    sasl_username: str | None = None
    sasl_password: SecretStr | None = None
    ssl_cafile: Path | None = None
    ssl_certfile: Path | None = None
    ssl_keyfile: Path | None = None

    model: str = "fast"
    base_model: str | None = None
    threshold: float | None = Field(None, ge=0, le=1)
    text_field: str | None = None
    id_field: str | None = None
    redis_url: SecretStr | None = None

    processes: int = Field(1, ge=1, le=256)
    batch_size: int | None = Field(None, ge=1, le=100_000)
    batch_wait_ms: int = Field(5, ge=0, le=5000)
    session_timeout_s: int = Field(15, ge=6, le=300)
    stall_s: int = Field(120, ge=2)
    max_record_bytes: int | None = Field(None, ge=10_000)

    http_host: str = "127.0.0.1"
    http_port: int | None = Field(None, ge=0, le=65535)
    dashboard_token: SecretStr | None = None

    @field_validator("broker")
    @classmethod
    def _addresses(cls, value: str) -> str:
        found = [_ADDRESS.fullmatch(a.strip().removeprefix("kafka://")) for a in value.split(",")]
        if not all(match and int(match[1] or 0) < 65536 for match in found):
            raise ValueError("give host:port, or several with commas between them")
        return ",".join(match[0] + ("" if match[1] else ":9092") for match in found if match)

    @field_validator("redis_url")
    @classmethod
    def _redis_scheme(cls, value: SecretStr | None) -> SecretStr | None:
        if value and not value.get_secret_value().startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("it must start with redis://, rediss:// or unix://")
        return value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(set(self.topics)) < 3:
            raise ValueError("the input, output and dead-letter topics must differ")
        if self.protocol.startswith("SASL") and not (self.sasl_username and self.sasl_password):
            raise ValueError("SASL needs TONFALL_SASL_USERNAME and TONFALL_SASL_PASSWORD")
        return self

    @property
    def protocol(self) -> str:
        """Unless it is set, credentials or certificates turn TLS on."""
        if self.security_protocol:
            return self.security_protocol
        if self.sasl_username or self.sasl_password:
            return "SASL_SSL"
        return "SSL" if self.ssl_cafile or self.ssl_certfile else "PLAINTEXT"

    def port(self, default: int) -> int:
        return default if self.http_port is None else self.http_port

    @property
    def topics(self) -> tuple[str, str, str]:
        return self.input_topic, self.output_topic, self.dead_letter_topic

    @property
    def fields(self) -> Fields:
        return Fields(self.text_field, self.id_field)

    def pipeline(self, all_stages: bool = False) -> Pipeline:
        store = None
        if self.redis_url:
            from worker.redis_store import RedisStore

            store = RedisStore(self.redis_url.get_secret_value())
        classifier = Classifier(
            self.model, threshold=self.threshold, store=store, base_model=self.base_model
        )
        # A batch makes many short-lived objects and hardly a cycle; the default collector would
        # keep walking over them and over the model.
        gc.set_threshold(100_000, 5, 5)
        return Pipeline(classifier, self.fields, all_stages)


def load_settings(**flags: Any) -> Settings:
    """Flags that were given win over the environment. Errors never repeat a value."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = f" TONFALL_{str(first['loc'][0]).upper()}" if first["loc"] else ""
        reason = first["msg"].removeprefix("Value error, ")
        raise TonfallError(f"Bad setting{name}: {reason}.") from None
