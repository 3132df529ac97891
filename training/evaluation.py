"""Scores a bundle through the code that serves it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from models import CATEGORIES, Classifier, Verdict
from models.decision import Scores
from models.scoring import (
    by_threshold,
    confusion_matrix,
    harmonic_mean,
    official_f,
    precision_and_recall,
)
from training import datasets
from training.datasets import Example
from training.progress import progress

RESAMPLES = 1000

Report = dict[str, Any]


def judge(classifier: Classifier, texts: Sequence[str], all_stages: bool = False) -> list[Verdict]:
    size = classifier.batch_size
    return [
        verdict
        for start in progress(range(0, len(texts), size), "scoring")
        for verdict in classifier.classify(texts[start : start + size], all_stages)
    ]


def figure(value: float, resampled: Any, scale: float = 100) -> Report:
    """A value with its 95% bootstrap interval."""
    interval = np.percentile(resampled, [2.5, 97.5]) * scale
    return {"value": round(float(value) * scale, 3), "interval": interval.round(3).tolist()}


def bootstrap(
    rows: Any, measure: Callable[[Any], float] = np.mean, scale: float = 100
) -> Report | None:
    rows, rng = np.asarray(rows, float), np.random.default_rng(0)
    if not len(rows):
        return None
    again = [measure(rows[rng.integers(len(rows), size=len(rows))]) for _ in range(RESAMPLES)]
    return figure(measure(rows), again, scale) | {"posts": len(rows)}


def of_matrix(matrix: Scores, measure: Callable[[Any], Scores]) -> Report:
    """Resampling the posts is drawing the matrix's cells in their proportions."""
    total = int(matrix.sum())
    again = np.random.default_rng(0).multinomial(total, matrix.ravel() / total, RESAMPLES)
    return figure(float(measure(matrix)), measure(again.reshape(-1, *matrix.shape)))


def _subtask(pairs: Sequence[tuple[str, str]], classes: Sequence[str]) -> Report:
    matrix = confusion_matrix([p[0] for p in pairs], [p[1] for p in pairs], classes)
    precision, recall = precision_and_recall(matrix)
    rows = (100 * np.stack([precision, recall, harmonic_mean(precision, recall)], 1)).round(2)
    return {
        "official_f": of_matrix(matrix, official_f),
        "classes": {
            name: dict(zip(("precision", "recall", "f1"), row, strict=True)) | {"posts": int(posts)}
            for name, row, posts in zip(classes, rows.tolist(), matrix.sum(1), strict=True)
        },
        "confusion": matrix.astype(int).tolist(),
    }


def calibration_error(rows: Scores) -> float:
    """Over ten equal bins of the score: how far it lies from the share of offensive posts."""
    bins = np.minimum(rows[:, 0] * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, rows[:, 0] - rows[:, 1])).sum() / len(rows))


def germeval_examples(data: Path, validation: bool) -> list[Example]:
    if validation:
        return datasets.germeval_split(data)[1]
    implicit = datasets.germeval(data, datasets.TEST_IMPLICIT)
    only = [Example(example.text, implicit=example.implicit) for example in implicit]
    return datasets.germeval(data, datasets.TEST) + only


def score(
    classifier: Classifier, examples: Sequence[Example], verdicts: Sequence[Verdict]
) -> Report:
    """Each subtask that both the examples and the bundle cover. `verdicts` need all stages."""
    coarse, fine, implicit, scores = [], [], [], []
    for example, verdict in zip(examples, verdicts, strict=True):
        said = verdict.label or "OTHER"
        if example.offensive is not None:
            coarse.append(("OFFENSE" if example.offensive else "OTHER", said))
            scores.append((verdict.score or 0, example.offensive))
        if classifier.decision.has_category and (example.category or example.offensive is False):
            fine.append(
                (example.category or "OTHER", (said == "OFFENSE" and verdict.category) or "OTHER")
            )
        if classifier.decision.has_implicit and example.implicit is not None:
            truth = "IMPLICIT" if example.implicit else "EXPLICIT"
            implicit.append((truth, verdict.explicitness or "EXPLICIT"))
    subtasks = {"I": _subtask(coarse, ["OTHER", "OFFENSE"])}
    if any(truth != "OTHER" for truth, _ in fine):
        subtasks["II"] = _subtask(fine, ["OTHER", *CATEGORIES])
    if implicit:
        subtasks["III"] = _subtask(implicit, ["EXPLICIT", "IMPLICIT"])
    value, offensive = np.array(scores).T
    return {
        "model": classifier.bundle.id,
        "subtasks": subtasks,
        "calibration_error": bootstrap(scores, calibration_error, scale=1),
        "thresholds": by_threshold(value, offensive, 1 - offensive, classifier.decision.threshold),
    }
