"""Runs an audit from its source to its manifest."""

import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from models import TonfallError, file_hash
from worker.audit import report, sheet
from worker.audit.folder import Folder, open_folder
from worker.audit.manifest import EVENTS, FORMAT_VERSION, REJECTED, REPORT, SHEET
from worker.audit.sources import Item, Source
from worker.audit.summary import Summary
from worker.events import Event, json_lines
from worker.pipeline import Outcome, Pipeline, in_batches
from worker.posts import labels
from worker.posts.dates import utc
from worker.posts.post import Unreadable
from worker.settings import Settings

SECONDS_BETWEEN_CHECKPOINTS = 2
_COUNTS = ("records", "answered", "skipped", "rejected", "events", "offense", "other", "empty")


class Request(NamedTuple):
    out: Path
    csv: bool = False
    compare: str | None = None
    labels: str | None = None


def run_replay(
    settings: Settings, source: Source, request: Request, progress: Callable[[int], None]
) -> dict[str, Any]:
    """Returns the manifest. `progress` gets the number of records done."""
    pipeline = settings.pipeline()
    other = None
    if request.compare:
        other = settings.model_copy(update={"model": request.compare, "threshold": None}).pipeline()
    facts: dict[str, Any] = {
        "tonfall": version("tonfall"),
        "model": _model(pipeline),
        "compared_with": other and _model(other),
        "settings": {
            **settings.model_dump(include={"text_field", "id_field"}),
            "labels": request.labels,
            "csv": request.csv,
        },
        "input": source.request(),
    }
    names = [EVENTS, REJECTED, *[SHEET] * request.csv]
    with open_folder(request.out, facts, names) as folder:
        state = folder.state
        survey = state["survey"] = state.get("survey") or source.survey()
        audit = _Audit(folder, pipeline, other, request.labels)
        size = min(p.classifier.batch_size for p in (pipeline, other) if p)
        saved_at = time.monotonic()
        for batch in in_batches(source.read(survey, state["done"], state["last"]), size):
            audit.add(batch)
            progress(state["done"])
            if time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                folder.checkpoint()
                saved_at = time.monotonic()
        manifest = {"format_version": FORMAT_VERSION, **facts, **audit.results()}
        manifest["input"] = facts["input"] | {k: v for k, v in survey.items() if k != "warnings"}
        manifest["warnings"] = survey.get("warnings", [])
        folder.checkpoint()
        (request.out / REPORT).write_text(report.render(audit.summary, manifest), encoding="utf-8")
        manifest["outputs"] = {name: file_hash(request.out / name) for name in [*names, REPORT]}
        folder.finish(manifest)
    return manifest


def _model(pipeline: Pipeline) -> dict[str, Any]:
    bundle, decision = pipeline.classifier.bundle, pipeline.classifier.decision
    return {"id": bundle.id, "hash": bundle.hash, "threshold": decision.threshold}


def _events(outcomes: Sequence[Outcome]) -> list[Event]:
    return [event for outcome in outcomes if isinstance(outcome, list) for event in outcome]


class _Audit:
    def __init__(
        self, folder: Folder, pipeline: Pipeline, other: Pipeline | None, column: str | None
    ) -> None:
        self._folder, self._pipeline, self._other, self._column = folder, pipeline, other, column
        self.summary = Summary(pipeline.classifier.decision.threshold, folder.state["summary"])
        if SHEET in folder.files and not folder.files[SHEET].tell():
            folder.files[SHEET].write(sheet.header())

    def add(self, batch: Sequence[Item]) -> None:
        files, summary = self._folder.files, self.summary
        posts = self._pipeline.read([item.value for item in batch])
        origins = [item.origin for item in batch]
        outcomes = self._pipeline.judge(posts, origins)
        events, pairs = _events(outcomes), list(zip(batch, outcomes, strict=True))
        rejected = [_rejection(item, error) for item, error in pairs if not isinstance(error, list)]
        files[EVENTS].write(json_lines(events))
        files[REJECTED].write(json_lines(rejected))
        if SHEET in files:
            files[SHEET].write(sheet.rows(events))

        skipped = outcomes.count([])
        answered = len(batch) - skipped - len(rejected)
        summary.counters["counts"].update(
            records=len(batch), answered=answered, skipped=skipped, rejected=len(rejected)
        )
        summary.counters["causes"].update(rejection["cause"] for rejection in rejected)
        times = [event["created_at"] for event in events]
        if self._column or batch[0].timestamp_ms:
            items = [item for item, outcome in pairs if isinstance(outcome, list) for _ in outcome]
            times = [
                time or (utc(item.timestamp_ms) if item.timestamp_ms else None)
                for time, item in zip(times, items, strict=True)
            ]
            if self._column:
                summary.check(events, [labels.offensive(item.row, self._column) for item in items])
        summary.add(events, times)
        if self._other:
            summary.compare(events, _events(self._other.judge(posts, origins)))
        done = summary.counters["counts"]["records"]
        self._folder.state.update(done=done, last=origins[-1], summary=summary.saved())

    def results(self) -> dict[str, Any]:
        counters = self.summary.counters
        checked = report.against_labels(self.summary) if self._column else None
        if checked and not checked["decided"]:
            raise TonfallError(f"No post has a decision in {self._column!r}: check --labels.")
        return {
            "counts": {name: counters["counts"][name] for name in _COUNTS},
            "rejected_by_cause": counters["causes"],
            "flips": counters["flips"] if self._other else None,
            "labels": checked,
        }


def _rejection(item: Item, error: Unreadable) -> dict[str, Any]:
    place = {"line": item.row.line} if isinstance(item.origin, int) else {"source": item.origin}
    start = item.value[:1000].decode(errors="replace") if isinstance(item.value, bytes) else None
    return {**place, "cause": error.cause, "detail": str(error), "begins": start}
