"""Logits to calibrated scores, and the thresholds that turn scores into labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Decision:
    """A bundle's decision rule. `scale` and `shift` apply to the network's five logits."""

    scale: Sequence[float] = (1, 1, 1, 1, 1)
    shift: Sequence[float] = (0, 0, 0, 0, 0)
    threshold: float = 0.5
    implicit_threshold: float = 0.5
    has_category: bool = True
    has_implicit: bool = True

    def offense(self, logits: Floats, handicap: Floats | float = 0.0) -> Scores:
        return _sigmoid(logits.astype(np.float64) * self.scale[0] + self.shift[0] - handicap)

    def details(self, logits: Floats) -> tuple[Scores, Scores]:
        """Category scores and the implicit score, from the last four logits."""
        adjusted = logits.astype(np.float64) * self.scale[1:] + self.shift[1:]
        odds = np.exp(adjusted[:, :3] - adjusted[:, :3].max(axis=1, keepdims=True))
        return (odds / odds.sum(axis=1, keepdims=True)).round(4), _sigmoid(adjusted[:, 3])


def _sigmoid(logits: Scores) -> Scores:
    """Rounded as events show it, so that a label always agrees with the score beside it."""
    return np.round(0.5 + 0.5 * np.tanh(logits / 2), 4)
