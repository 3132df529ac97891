"""Trains the adapter of `accurate`, which is also the teacher of `fast`."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.arrays import Floats
from models.bert import AdaptedBert
from models.device import best_device, fast_products
from models.reader import Read
from models.windows import WINDOW
from training import augment
from training.datasets import Example
from training.graded import graded_words
from training.loop import Plan, fit
from training.material import OTHER_GUIDELINES, Material
from training.progress import progress
from training.targets import Taught, cascade_loss, taught

BASE, REVISION = "deepset/gbert-base", "d50cb1df9660ff2de1af8a5362d322b3d5a1a28a"

_Batch = tuple[list[list[int]], Floats]
_POSTS_A_STEP = 32


def teacher_epoch(material: Material, epoch: int, rng: random.Random) -> list[Taught]:
    """One pass: GermEval, half of the graded posts, and a fresh sample of everything else."""
    implicit = {e.text: e.implicit for e in material.train if e.implicit is not None}
    whole = [
        e._replace(implicit=implicit.get(e.text)) for e in material.train if e.offensive is not None
    ]
    rare = [e for e in whole if e.implicit or e.category == "PROFANITY"]
    half = len(material.graded) // 2
    graded = material.graded[half:] if epoch % 2 else material.graded[:half]
    # The longest cost the most, and GermEval has enough long posts.
    graded = sorted(graded, key=lambda row: len(row[0]))[: half * 88 // 100]
    harmless = augment.name_a_group([e.text for e in whole if not e.offensive], rng)
    others = [Example(text, False) for text in rng.sample(harmless, len(harmless) // 2)]
    for name, examples in material.extra.items():
        others += rng.sample(examples, len(examples) * (55 if name == "gahd" else 10) // 100)
    written = augment.composed(rng) + augment.written(len(whole) // 5, rng)
    words = graded_words()
    return [
        *taught([*whole, *rare, *written]),
        *taught(others, OTHER_GUIDELINES),
        *graded,
        *rng.sample(words, min(len(words), len(whole) // 3)),
    ]


def train_adapter(
    model: AdaptedBert,
    examples: Callable[[int, random.Random], list[Taught]],
    read: Read,
    epochs: int,
    seed: int,
    checkpoint: Path,
) -> None:
    model.to(best_device())

    def batches(epoch: int) -> list[_Batch]:
        rng = random.Random(seed * 1000 + epoch)
        rows = examples(epoch, rng)
        rng.shuffle(rows)
        pieces = [model.pieces(words[:WINDOW])[0] for words in read([text for text, _ in rows])]
        targets = np.stack([target for _, target in rows])
        targets[:, 7] *= 2  # the implicit stage has the fewest labels
        starts = range(0, len(rows), _POSTS_A_STEP)
        return [
            (pieces[at : at + _POSTS_A_STEP], targets[at : at + _POSTS_A_STEP]) for at in starts
        ]

    def loss(batch: _Batch) -> Tensor:
        with fast_products():
            embeddings, _, attended = model(batch[0])
        targets = torch.from_numpy(batch[1]).to(embeddings.device)
        alone = functional.binary_cross_entropy_with_logits(
            attended.float(), targets[:, 0], targets[:, 5]
        )
        return cascade_loss(model.head(embeddings), targets) + 0.5 * alone

    # At 0.0005 the top layers can collapse, and give every post the same states.
    fit(model, batches, loss, Plan(epochs, 3.5e-4, "linear"), checkpoint)


def teacher_logits(model: AdaptedBert, posts: Sequence[list[str]], title: str) -> Floats:
    """The five raw logits of each post."""
    pieces = [model.pieces(words[:WINDOW])[0] for words in posts]
    logits = np.zeros((len(posts), 5), np.float32)
    model.to(best_device()).eval()
    with torch.inference_mode(), fast_products():
        for at in progress(range(0, len(posts), _POSTS_A_STEP), title):
            batch = slice(at, at + _POSTS_A_STEP)
            logits[batch] = model.head(model(pieces[batch])[0]).float().cpu().numpy()
    return logits
