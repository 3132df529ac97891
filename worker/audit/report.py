"""`report.html`: one file, with no script and nothing loaded from elsewhere."""

from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from models.scoring import by_threshold
from worker.audit.summary import PERIODS, SCORE_STEPS, Summary
from worker.highlights import pieces

_MOST_BARS = 120


def against_labels(summary: Summary) -> dict[str, Any]:
    """Precision and recall on the user's own decisions, at the threshold used and at others."""
    offensive, harmless = (summary.counters[f"decided_{truth}"] for truth in (True, False))
    steps = list(offensive | harmless)
    scores = [int(step) / SCORE_STEPS for step in steps]
    rows = by_threshold(
        scores, [offensive[s] for s in steps], [harmless[s] for s in steps], summary.threshold
    )
    used = next(row for row in rows if row["threshold"] == summary.threshold)
    return {
        "decided": offensive.total() + harmless.total(),
        "precision": used["precision"],
        "recall": used["recall"],
        **summary.counters["errors"],
        "thresholds": rows,
    }


def _timeline(summary: Summary) -> list[tuple[str, int, int]]:
    """Every period from the first post to the last, empty ones too."""
    if not summary.counters["volume"]:
        return []
    while True:
        volume, offensive = summary.counters["volume"], summary.counters["offensive"]
        first, last = np.datetime64(min(volume)), np.datetime64(max(volume))
        if (last - first).astype(int) < _MOST_BARS or PERIODS[summary.width] == "year":
            periods = map(str, np.arange(first, last + 1))
            return [(period, volume[period], offensive[period]) for period in periods]
        summary.lengthen_periods()


def render(summary: Summary, manifest: dict[str, Any]) -> str:
    timeline = _timeline(summary)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent.parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template("audit/report.html").render(
        manifest=manifest,
        counts=manifest["counts"],
        counters=summary.counters,
        examples=summary.examples,
        timeline=timeline,
        unit=PERIODS[summary.width],
        pieces=pieces,
    )
