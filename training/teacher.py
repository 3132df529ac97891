"""Trains the adapter of `accurate`, which is also the teacher of `fast`."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from models.bert import AdaptedBert
from models.device import best_device
from models.vectors import Floats
from models.windows import WINDOW
from training import augment
from training.datasets import Example
from training.loop import Plan, by_length, fit
from training.material import OTHER_GUIDELINES
from training.progress import progress
from training.targets import cascade_loss, from_labels

BASE, REVISION = "deepset/gbert-base", "d50cb1df9660ff2de1af8a5362d322b3d5a1a28a"

Words = Callable[[str], list[str]]
_Part = tuple[list[list[int]], Floats]


def teacher_epoch(
    train: Sequence[Example], extra: dict[str, list[Example]], rng: random.Random
) -> list[tuple[Example, float]]:
    """Weighted examples for one pass: all of GermEval, and a fresh sample of everything else."""
    implicit = {e.text: e.implicit for e in train if e.implicit is not None}
    whole = [e._replace(implicit=implicit.get(e.text)) for e in train if e.offensive is not None]
    rare = [e for e in whole if e.implicit or e.category == "PROFANITY"]
    tweets = [*whole, *extra.get("upinf", []), *extra.get("hasoc", [])]
    harmless = augment.name_a_group([e.text for e in tweets if not e.offensive], rng)
    others = [Example(text, False) for text in rng.sample(harmless, len(harmless) // 2)]
    words = sorted({word for e in whole if not e.offensive for word in e.text.split()})
    others += [Example(word, False) for word in rng.sample(words, len(words) // 60)]
    for name, examples in extra.items():
        others += rng.sample(examples, len(examples) * (35 if name == "gahd" else 25) // 100)
    return [
        *((example, 1.0) for example in [*whole, *rare, *augment.written(len(whole) // 4, rng)]),
        *((example, OTHER_GUIDELINES) for example in others),
    ]


def train_adapter(
    model: AdaptedBert,
    examples: Callable[[random.Random], list[tuple[Example, float]]],
    read: Words,
    epochs: int,
    seed: int,
    checkpoint: Path,
) -> None:
    model.to(best_device())

    def batches(epoch: int) -> list[list[_Part]]:
        rng = random.Random(seed * 1000 + epoch)
        rows = examples(rng)
        pieces = [model.pieces(read(example.text)[:WINDOW])[0] for example, _ in rows]
        targets = np.concatenate([from_labels([example], weight) for example, weight in rows])
        parts = [
            ([pieces[row] for row in part], targets[part])
            for part in by_length([len(row) for row in pieces], 14, rng)
        ]
        # Posts of one length are of one kind, so a step takes two lengths.
        return [parts[start : start + 2] for start in range(0, len(parts), 2)]

    def loss(parts: list[_Part]) -> Tensor:
        found = [_run(model, pieces) for pieces, _ in parts]
        logits, attended = (torch.cat(column) for column in zip(*found, strict=True))
        targets = torch.from_numpy(np.concatenate([part[1] for part in parts])).to(logits.device)
        alone = functional.binary_cross_entropy_with_logits(attended, targets[:, 0], targets[:, 5])
        return cascade_loss(logits, targets) + 0.5 * alone

    # At 0.0005 the top layers collapsed, and gave every post the same states.
    fit(model, batches, loss, Plan(epochs, 3e-4, "linear"), checkpoint)


def _run(model: AdaptedBert, rows: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
    pieces = pad_sequence([torch.tensor(row) for row in rows], True, -1).to(best_device())
    embedding, _, attended = model(pieces.clamp(min=0), pieces >= 0)
    return model.head(embedding), attended


def teacher_logits(model: AdaptedBert, posts: Sequence[list[str]], title: str) -> Floats:
    """The five raw logits of each post, in batches, which is faster than serving them."""
    pieces = [model.pieces(words[:WINDOW])[0] for words in posts]
    order = np.argsort([len(row) for row in pieces], kind="stable")
    tokens = np.cumsum([len(pieces[row]) for row in order])
    logits = np.zeros((len(posts), 5), np.float32)
    model.to(best_device()).eval()
    with torch.inference_mode():
        for batch in progress(np.split(order, np.flatnonzero(np.diff(tokens // 1024)) + 1), title):
            logits[batch] = _run(model, [pieces[row] for row in batch])[0].cpu().numpy()
    return logits
