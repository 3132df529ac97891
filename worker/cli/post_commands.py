"""Commands that take posts."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from models import TonfallError
from worker.cli.inputs import Rejections, given_rows
from worker.cli.options import (
    FIELDS,
    KAFKA,
    MODEL,
    Encoding,
    File,
    FileFormat,
    Texts,
    with_settings,
)
from worker.cli.terminal import complain, counting, show
from worker.events import Event, json_schema
from worker.pipeline import in_batches
from worker.posts.files import PostFile
from worker.settings import Settings


@with_settings(*MODEL, *FIELDS)
def classify(
    settings: Settings,
    texts: Texts = None,
    file: File = None,
    encoding: Encoding = None,
    format: FileFormat = None,
    all_stages: Annotated[
        bool, typer.Option("--all-stages", help="Run the later stages on harmless posts too.")
    ] = False,
) -> None:
    """Label texts or a file, with no broker."""
    rows = given_rows(texts, file, settings.fields, encoding, format)
    pipeline, rejections, skipped = settings.pipeline(all_stages), Rejections(file), 0
    for batch in in_batches(rows, pipeline.classifier.batch_size):
        events: list[Event] = []
        for row, outcome in zip(batch, pipeline.judge_rows(batch), strict=True):
            if isinstance(outcome, list):
                events += outcome
                skipped += not outcome
            else:
                rejections.add(row, outcome)
        show(events)
    if skipped:
        complain(f"Skipped {skipped} records that are not posts.")
    rejections.finish()


@with_settings(*KAFKA, "group", *FIELDS)
def send(
    settings: Settings,
    texts: Texts = None,
    file: File = None,
    encoding: Encoding = None,
    format: FileFormat = None,
    dead_letters: Annotated[
        bool, typer.Option("--dead-letters", help="Send the dead letters back, each once.")
    ] = False,
) -> None:
    """Write texts or a file to the input topic."""
    from worker.stream.sending import resend_dead_letters, send_rows

    if dead_letters:
        if texts or file:
            raise TonfallError("--dead-letters takes no texts and no --file.")
        counts = resend_dead_letters(settings)
        complain(
            f"Sent {counts['sent']} dead letters to {settings.input_topic}; left out "
            f"{counts['duplicate']} duplicates and {counts['cut']} that were cut."
        )
        return
    rejections = Rejections(file)
    rows = given_rows(texts, file, settings.fields, encoding, format)
    complain(f"Sent {send_rows(settings, rows, rejections.add)} records to {settings.input_topic}.")
    rejections.finish()


@with_settings("broker", "input_topic", *MODEL, *FIELDS)
def replay(
    settings: Settings,
    file: File = None,
    start: Annotated[
        str | None, typer.Option("--from", help="The range's start, in ISO 8601.")
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", help="The range's end, left out; else now.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The audit's folder.")] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Also write events.csv.")] = False,
    compare: Annotated[str | None, typer.Option(help="Show what this model would flip.")] = None,
    labels: Annotated[str | None, typer.Option(help="The column of your own decisions.")] = None,
    verify: Annotated[
        Path | None, typer.Option(help="Check this audit against its manifest.")
    ] = None,
    encoding: Encoding = None,
    format: FileFormat = None,
) -> None:
    """Audit a file, or a time range of the input topic."""
    from worker.audit.manifest import verify_audit
    from worker.audit.replay import Request, run_replay
    from worker.audit.sources import FileSource, Source

    if verify:
        complain(f"{verify} matches its manifest: {verify_audit(verify)} events.")
        return
    if out is None or (file is None) == (start is None) or (end and not start):
        raise TonfallError("Give --out DIR, and either --file F or --from T [--to T].")
    source: Source
    if file:
        source = FileSource(PostFile(file, settings.fields, encoding, format))
    else:
        from worker.audit.topic_source import TopicSource

        source = TopicSource(settings, str(start), end)
    with counting("records") as progress:
        manifest = run_replay(settings, source, Request(out, csv, compare, labels), progress)
    for warning in manifest["warnings"]:
        complain(warning)
    complain(
        "{records} records: {events} events, {skipped} skipped, {rejected} rejected. ".format(
            **manifest["counts"]
        )
        + f"See {out / 'report.html'}."
    )
    if manifest["counts"]["rejected"] and not manifest["counts"]["events"]:
        raise typer.Exit(1)


def schema() -> None:
    """Print the event's JSON Schema."""
    typer.echo(json.dumps(json_schema(), indent=2 if sys.stdout.isatty() else None))
