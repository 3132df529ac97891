"""Commands that run beside a broker."""

import signal
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any

import typer

from worker.cli.options import FIELDS, KAFKA, MODEL, with_settings
from worker.cli.terminal import complain, show
from worker.events import parse_event
from worker.settings import Settings


@with_settings("model", "threshold", "http_port")
def demo(
    settings: Settings,
    seconds: Annotated[
        float | None,
        typer.Option(min=0, help="How long to send posts; else until Ctrl-C, or when piped, 10."),
    ] = None,
) -> None:
    """Run the whole pipeline on an embedded broker, fed with sample posts."""
    from worker.demo import feed, running_pipeline

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    watched = sys.stdout.isatty()
    complain("Starting an embedded Kafka broker and the worker…")
    with suppress(KeyboardInterrupt), running_pipeline(settings) as (embedded, alive):
        if watched:
            from worker.dashboard.server import start_dashboard

            complain(f"Dashboard: {start_dashboard(embedded)} (Ctrl-C ends the demo)")
        if seconds is None:
            seconds = float("inf") if watched else 10
        for records in feed(embedded, time.monotonic() + seconds, alive):
            _show_records(records)


@with_settings(
    *KAFKA,
    "group",
    *MODEL,
    *FIELDS,
    "processes",
    "batch_size",
    "batch_wait_ms",
    "http_host",
    "http_port",
)
def worker(settings: Settings) -> None:
    """Label the input topic."""
    from worker.stream.service import serve

    serve(settings)


@with_settings("broker", "output_topic")
def tail(
    settings: Settings,
    from_beginning: Annotated[
        bool, typer.Option("--from-beginning", help="Start at the oldest event.")
    ] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
) -> None:
    """Follow the output topic, from each partition's last ten events on."""
    from worker.stream.reading import follow, open_consumer

    with suppress(KeyboardInterrupt), open_consumer(settings) as consumer:
        for records in follow(consumer, [settings.output_topic], None if from_beginning else 10):
            _show_records(records[:limit])
            if limit and (limit := limit - len(records)) <= 0:
                return


def _show_records(records: Iterable[Any]) -> None:
    events = []
    for record in records:
        try:
            events.append(parse_event(record.value or b""))
        except ValueError:
            complain(f"Partition {record.partition}, offset {record.offset} holds no event.")
    show(events)


@with_settings("broker", "output_topic", "dead_letter_topic", *MODEL, "http_host", "http_port")
def dashboard(settings: Settings) -> None:
    """Serve a web page over the output topic."""
    from worker.dashboard.server import start_dashboard

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with suppress(KeyboardInterrupt):
        complain(f"Dashboard: {start_dashboard(settings)}")
        signal.pause()
