"""GermEval's measures, from a confusion matrix with true classes in rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from models.decision import Scores

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def _ratio(part: ArrayLike, whole: ArrayLike) -> Scores:
    return np.asarray(np.divide(part, np.maximum(whole, 1e-12)))


def harmonic_mean(precision: ArrayLike, recall: ArrayLike) -> Scores:
    return _ratio(2 * np.asarray(precision) * np.asarray(recall), np.add(precision, recall))


def precision_and_recall(confusion: ArrayLike) -> tuple[Scores, Scores]:
    """By class, for one matrix or a stack of them."""
    counts = np.asarray(confusion)
    right = np.diagonal(counts, axis1=-2, axis2=-1)
    return _ratio(right, counts.sum(-2)), _ratio(right, counts.sum(-1))


def official_f(confusion: ArrayLike) -> Scores:
    """The harmonic mean of macro precision and macro recall: not the mean of the classes' F1."""
    precision, recall = precision_and_recall(confusion)
    return harmonic_mean(precision.mean(-1), recall.mean(-1))


def macro_f1(confusion: ArrayLike) -> Scores:
    return np.asarray(harmonic_mean(*precision_and_recall(confusion)).mean(-1))


def confusion_matrix(truth: Sequence[Any], said: Sequence[Any], classes: Sequence[Any]) -> Scores:
    matrix = np.zeros((len(classes), len(classes)))
    for true, guess in zip(truth, said, strict=True):
        matrix[classes.index(true), classes.index(guess)] += 1
    return matrix


def by_threshold(
    scores: ArrayLike, offensive: ArrayLike, harmless: ArrayLike, own: float
) -> list[dict[str, float]]:
    """What each threshold would flag, given how many posts of each kind got each score."""
    rows = []
    for threshold in sorted({*THRESHOLDS, own}):
        flagged = np.asarray(scores) >= threshold
        matrix = [
            [np.dot(kind, ~flagged * 1), np.dot(kind, flagged * 1)]
            for kind in (harmless, offensive)
        ]
        precision, recall = precision_and_recall(matrix)
        rows.append(
            {
                "threshold": threshold,
                "flagged": int(matrix[0][1] + matrix[1][1]),
                "precision": round(float(precision[1]), 4),
                "recall": round(float(recall[1]), 4),
            }
        )
    return rows
