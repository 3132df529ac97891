"""What commands print: lines for people on a terminal, JSON Lines anywhere else."""

import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import typer

from worker.events import Event, json_lines
from worker.highlights import pieces

# Control characters could steer the terminal, and direction marks could reorder the line.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def inert(text: str) -> str:
    return _UNSAFE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def complain(line: str) -> None:
    typer.echo(f"tonfall: {inert(line)}", err=True)


@contextmanager
def counting(things: str) -> Iterator[Callable[[int], None]]:
    """Progress on standard error: one line that changes on a terminal, else a line now and then."""
    live, began = sys.stderr.isatty(), time.monotonic()
    shown = began

    def progress(done: int) -> None:
        nonlocal shown
        if live:
            typer.echo(
                f"\r{done:,} {things} in {time.monotonic() - began:.0f} s", nl=False, err=True
            )
        elif time.monotonic() - shown > 10:
            complain(f"{done:,} {things} done")
            shown = time.monotonic()

    try:
        yield progress
    finally:
        if live:
            typer.echo("\r\x1b[K", nl=False, err=True)


def describe(event: Event) -> str:
    offensive = event["label"] == "OFFENSE"
    label = typer.style(
        f"{event['label'] or 'EMPTY':7}", "red" if offensive else "green", bold=offensive
    )
    score = "    " if event["score"] is None else f"{event['score']:.2f}"
    kind = f"{event['category'] or '':9} {(event['explicitness'] or '').lower():8}"
    text = "".join(
        typer.style(inert(piece), "black", "yellow") if weight is not None else inert(piece)
        for piece, weight in pieces(event)
    )
    return f"{label} {score} {kind} {text}"


def show(events: Sequence[Event]) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(json_lines(events))
    elif events:
        typer.echo("\n".join(map(describe, events)))
    sys.stdout.flush()
