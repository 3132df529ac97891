"""What a network should answer, and how far its answer is from that.

Every network gives five logits: offense, three categories, implicit. A target row holds the
five matching probabilities, then one weight for each of the three stages.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models import CATEGORIES
from models.arrays import Floats
from training.datasets import Example

Taught = tuple[str, Floats]
"""A text and its target row."""


def from_labels(examples: Sequence[Example], weight: float = 1.0) -> Floats:
    rows = [
        [
            bool(example.offensive),
            *(example.category == category for category in CATEGORIES),
            bool(example.implicit),
            *(weight * (label is not None) for label in example[1:]),
        ]
        for example in examples
    ]
    return np.array(rows, np.float32).reshape(-1, 8)


def taught(examples: Sequence[Example], weight: float = 1.0) -> list[Taught]:
    texts = [example.text for example in examples]
    return list(zip(texts, from_labels(examples, weight), strict=True))


def from_teacher(logits: Floats, temperature: float = 1.4) -> Floats:
    """The later stages count as much as the teacher thinks the post offensive.

    The implicit stage counts double: it has the fewest labels to learn from.
    """
    soft = torch.from_numpy(logits) / temperature
    offensive = torch.from_numpy(logits[:, :1]).sigmoid()
    parts = [soft[:, :1].sigmoid(), soft[:, 1:4].softmax(1), soft[:, 4:].sigmoid()]
    return torch.cat([*parts, torch.ones_like(offensive), offensive, 2 * offensive], 1).numpy()


def cascade_loss(logits: Tensor, targets: Tensor) -> Tensor:
    binary = functional.binary_cross_entropy_with_logits(
        logits[:, ::4], targets[:, 0:5:4], reduction="none"
    )
    category = -(logits[:, 1:4].log_softmax(1) * targets[:, 1:4]).sum(1)
    stages = torch.stack([binary[:, 0], category, binary[:, 1]], 1)
    return (stages * targets[:, 5:]).sum(1).mean()
