"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from worker.settings import Settings, load_settings

Command = Callable[..., None]


class Format(StrEnum):
    lines = "lines"
    json = "json"
    csv = "csv"
    tsv = "tsv"
    xlsx = "xlsx"


Texts = Annotated[list[str] | None, typer.Argument(help="Posts.", show_default=False)]
File = Annotated[Path | None, typer.Option(help="A file of posts, or - for standard input.")]
Encoding = Annotated[str | None, typer.Option(help="The file's encoding, if it is not UTF-8.")]
FileFormat = Annotated[Format | None, typer.Option(help="The format, if the name does not say.")]

_FLAGS: dict[str, tuple[type, str]] = {
    "broker": (str, "Kafka's host:port."),
    "input_topic": (str, "The topic of raw posts."),
    "output_topic": (str, "The topic of events."),
    "dead_letter_topic": (str, "The topic of unreadable records."),
    "group": (str, "The worker's consumer group."),
    "model": (str, "fast, accurate, or a bundle's path."),
    "threshold": (float, "The score from which a post is OFFENSE; else the bundle's own."),
    "redis_url": (str, "Share embeddings through this Redis."),
    "text_field": (str, "The text's column, or dotted path in JSON."),
    "id_field": (str, "The id's column, or dotted path in JSON."),
    "processes": (int, "How many worker processes."),
    "batch_size": (int, "The most records in a batch; else the model's own."),
    "batch_wait_ms": (int, "How long records may gather for a batch."),
    "http_host": (str, "The address to listen on."),
    "http_port": (int, "The port; else 6066 for the worker, and 6067 for the dashboard."),
}
KAFKA = ("broker", "input_topic", "output_topic", "dead_letter_topic")
MODEL = ("model", "threshold", "redis_url")
FIELDS = ("text_field", "id_field")


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command a flag for each of these settings, and call it with `settings`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            settings = load_settings(**{name: arguments.pop(name) for name in names})
            command(settings, **arguments)

        own = list(inspect.signature(command).parameters.values())[1:]
        parameters = own + [_flag(name) for name in names]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
        return wrapper

    return decorate


def _flag(name: str) -> inspect.Parameter:
    kind, text = _FLAGS[name]
    default = Settings.model_fields[name].default
    note = f"TONFALL_{name.upper()}" + ("" if default is None else f", default {default}")
    spellings = [f"--{name.replace('_', '-')}", *(["--port"] if name == "http_port" else [])]
    option = typer.Option(*spellings, help=f"{text} [{note}]")
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )
