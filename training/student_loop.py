"""Fits the small network to posts and their targets."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import Floats, Ints
from models.device import best_device
from models.vectors import Vectors
from training.job import number_words
from training.loop import Plan, fit
from training.student import Student, TunedVectors
from training.targets import cascade_loss

Posts = Sequence[Sequence[str]]


def _equal_lengths(posts: Sequence[Ints], size: int, rng: random.Random) -> list[list[int]]:
    """Batches that need no padding, in random order."""
    groups = defaultdict(list)
    for row in rng.sample(range(len(posts)), len(posts)):
        groups[len(posts[row])].append(row)
    batches = [rows[at : at + size] for rows in groups.values() for at in range(0, len(rows), size)]
    rng.shuffle(batches)
    return batches


def fit_student(
    student: Student,
    vectors: Vectors,
    posts: Posts,
    targets: Floats,
    plan: Plan,
    seed: int,
    checkpoint: Path,
) -> Vectors:
    """Train the network and the n-gram vectors under it, and return those vectors."""
    words, numbered = number_words(posts)
    tuned = TunedVectors(vectors, words)
    both = nn.ModuleList([student, tuned]).to(best_device())
    size = 128 if len(posts) > 50_000 else 64

    def loss(rows: list[int]) -> Tensor:
        distinct, places = np.unique(np.stack([numbered[row] for row in rows]), return_inverse=True)
        features = functional.embedding(
            torch.from_numpy(places).to(best_device()), student.words(tuned(distinct))
        )
        wanted = torch.from_numpy(targets[rows]).to(best_device())
        alone = functional.binary_cross_entropy_with_logits(
            student.words_alone(features), wanted[:, 0], wanted[:, 5]
        )
        kept = torch.rand(*places.shape, 1).to(best_device()) > student.dropout.p / 2
        total = cascade_loss(_logits(student, features * kept), wanted) + 0.3 * alone
        return total * len(rows) / size

    def batches(epoch: int) -> list[list[int]]:
        return _equal_lengths(numbered, size, random.Random(f"{seed} {epoch}"))

    fit(both, batches, loss, plan, checkpoint)
    return tuned.baked(student)


def _logits(student: Student, features: Tensor) -> Tensor:
    logit, _, carried = student.offense(features)
    return torch.cat([logit[:, None], student.details(carried)], 1)


@torch.no_grad()
def student_logits(student: Student, vectors: Vectors, posts: Posts) -> Floats:
    words, numbered = number_words(posts)
    student.to(best_device()).eval()
    features = student.words(torch.from_numpy(vectors.embed(words)).to(best_device()))
    logits = np.zeros((len(posts), 5), np.float32)
    for rows in _equal_lengths(numbered, 512, random.Random(0)):
        batch = features[np.stack([numbered[row] for row in rows])]
        logits[rows] = _logits(student, batch).cpu().numpy()
    return logits
