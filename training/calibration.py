"""Chooses a bundle's decision rule from its logits on validation data."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import torch
from torch import Tensor

from models.arrays import Floats, Ints, Mask
from models.decision import Decision, Scores
from models.scoring import official_f
from training.datasets import Example
from training.targets import cascade_loss, from_labels

FEWEST_LABELS = 50
"""A stage with fewer validation labels keeps the rule that it came with."""

_THRESHOLDS = np.arange(15, 71) / 100


def calibrate(
    logits: Floats, examples: Sequence[Example], start: Decision, share: float | None = None
) -> Decision:
    """Fit the scores to the labels, then pick the cuts with the best expected official F.

    Expected counts under calibrated scores are far steadier than counts of a few rare labels.
    Where the examples are by few authors, their classes' shares are theirs alone. `share` then
    gives that of offensive posts, and the categories' shares are not fitted to.
    """
    targets = from_labels(examples)
    stages = (targets[:, 5:] > 0).sum(0) >= FEWEST_LABELS
    fitted = stages[[0, 1, 1, 1, 2]]
    judged = targets[:, 5] > 0
    scale, shift = _fit_scores(torch.from_numpy(logits), torch.from_numpy(targets), bool(share))
    if share and stages[0]:
        found = np.clip(targets[judged, 0].mean(), 0.01, 0.99)
        # Authors differ so much that the shift is about as uncertain as it is large: take half.
        shift[0] = (shift[0] + np.log(share / (1 - share) * (1 - found) / found)) / 2
    rule = replace(
        start,
        scale=np.where(fitted, scale, start.scale).round(4).tolist(),
        shift=np.where(fitted, shift, start.shift).round(4).tolist(),
    )
    offense = rule.offense(logits[judged, 0])
    categories, implicit = rule.details(logits[:, 1:])
    if stages[0]:
        rule = replace(rule, threshold=_best_threshold(offense))
    if stages[1]:
        lift = _best_lift(offense, categories[judged], rule.threshold)
        rule = replace(rule, shift=np.add(rule.shift, [0, *lift, 0]).round(4).tolist())
    if stages[2]:
        rule = replace(rule, implicit_threshold=_best_threshold(implicit[targets[:, 7] > 0]))
    return rule


def _fit_scores(logits: Tensor, targets: Tensor, keep_shares: bool) -> tuple[Floats, Floats]:
    """Platt scaling, pulled gently towards no change so that it stays finite."""
    change = torch.zeros(8, requires_grad=True)
    free = torch.tensor([1, *[not keep_shares] * 3, 1])
    optimizer = torch.optim.LBFGS([change], max_iter=100, line_search_fn="strong_wolfe")

    def rule() -> tuple[Tensor, Tensor]:
        return change[[0, 1, 1, 1, 2]].exp(), change[3:] * free

    def loss() -> Tensor:
        optimizer.zero_grad()
        scale, shift = rule()
        total = cascade_loss(logits * scale + shift, targets) * len(targets) + change.square().sum()
        torch.autograd.backward(total)
        return total

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    scale, shift = (part.detach().numpy() for part in rule())
    return scale, shift


def _expected_f(chances: Scores, said: Ints | Mask) -> float:
    return float(official_f(chances.T @ np.eye(chances.shape[1])[said.astype(int)]))


def _best_threshold(scores: Scores) -> float:
    chances = np.stack([1 - scores, scores], 1)
    return float(max(_THRESHOLDS, key=lambda cut: _expected_f(chances, scores >= cut)))


def _best_lift(offense: Scores, categories: Scores, threshold: float) -> tuple[float, ...]:
    """What to add to the category logits, so that the rare ones get their due."""
    chances = np.column_stack([1 - offense, offense[:, None] * categories])

    def worth(lift: tuple[float, ...]) -> float:
        category = (categories * np.exp(lift)).argmax(1) + 1
        return _expected_f(chances, np.where(offense >= threshold, category, 0))

    steps = [step / 4 for step in range(-2, 7)]
    return max(product(steps[2:], steps[:5], [0.0]), key=worth)
