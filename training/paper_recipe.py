"""Trains a paper's network as the paper did: a model for each subtask, and for each fold."""

import random
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from models import CATEGORIES
from models.bundle import Bundle
from models.device import best_device
from models.reader import Reader
from models.windows import WINDOW
from training import datasets
from training.calibration import calibrate
from training.datasets import Example
from training.export import Cascade, export, stored_weights
from training.job import Job, number_words
from training.loop import Plan, Schedule, by_length, fit
from training.networks import NETWORKS
from training.networks.parts import Network

FOLDS = 5
_BATCH = 64


class Subtask(NamedTuple):
    name: str
    outputs: int
    columns: slice
    """Which of the cascade's five logits its last outputs fill."""

    def label(self, example: Example) -> int | None:
        if self.name == "category":
            classes: list[str | None] = [None, *CATEGORIES]
            known = example.category or example.offensive is False
            return classes.index(example.category) if known else None
        label = example.offensive if self.name == "offense" else example.implicit
        return None if label is None else int(label)


SUBTASKS = (
    Subtask("offense", 1, slice(0, 1)),
    Subtask("category", 4, slice(1, 4)),
    Subtask("implicit", 1, slice(4, 5)),
)


class PerSubtask(Cascade):
    """Separate networks for the subtasks; those of a subtask's folds are averaged."""

    def __init__(self, network: type[Network], width: int) -> None:
        super().__init__()
        # InriaFBK holds one fifth out; RGCL holds each fifth out in turn.
        folds = FOLDS if network.paper == "rgcl" else 1
        self.members = {
            task.name: nn.ModuleList(network(width, task.outputs) for _ in range(folds))
            for task in SUBTASKS
        }
        self.networks = nn.ModuleDict(self.members)

    def _mean(self, task: str, vectors: Tensor) -> tuple[Tensor, Tensor]:
        mask = torch.ones_like(vectors[:, :, 0], dtype=torch.bool)
        logits, weights = zip(*(net(vectors, mask) for net in self.members[task]), strict=True)
        return sum(logits[1:], logits[0]) / len(logits), sum(weights[1:], weights[0]) / len(logits)

    def offense(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, weights = self._mean("offense", features)
        return logits[:, 0], weights, features

    def details(self, carried: Tensor) -> Tensor:
        category, implicit = (self._mean(task, carried)[0] for task in ("category", "implicit"))
        return torch.cat([category[:, 1:], implicit], 1)


def train_paper_network(job: Job) -> Bundle:
    network, vectors = NETWORKS[job.arch], job.open_vectors()
    names = (datasets.TRAIN_2018, datasets.TEST_2018, datasets.TRAIN_2019)
    examples = job.own or [
        *datasets.germeval(job.data, *names),
        *(
            Example(e.text, implicit=e.implicit)
            for e in datasets.germeval(job.data, datasets.TRAIN_IMPLICIT)
        ),
    ]
    read = Reader(vectors.lexicon, network.paper).words_of
    texts = read([example.text for example in examples])
    examples = list(compress(examples, texts))
    words, posts = number_words([post[:WINDOW] for post in texts if post])
    table = torch.from_numpy(vectors.embed(words))
    inputs = [table[post] for post in posts]

    cascade = PerSubtask(network, vectors.width).to(best_device())
    if job.start:
        cascade.load_state_dict(stored_weights(job.start))
    schedule: Schedule = "plateau" if network.paper == "rgcl" else "constant"
    plan = Plan(job.epochs or network.epochs, 0.001 if job.start else 0.002, schedule, patience=3)
    folds = job.folds(examples, FOLDS)
    logits = np.zeros((len(examples), 5), np.float32)
    for task in SUBTASKS:
        labels = [task.label(example) for example in examples]
        if not any(labels):
            continue
        for fold, member in enumerate(cascade.members[task.name]):
            held_out = [row for row in range(len(examples)) if folds[row] == fold]
            _fit_member(member, inputs, labels, set(held_out), plan, job, f"{task.name}-{fold + 1}")
            found = _predict(member, [inputs[row] for row in held_out])
            logits[held_out, task.columns] = found[:, 1:] if task.outputs > 1 else found

    scored = [row for row, fold in enumerate(folds) if fold < len(cascade.members["offense"])]
    decision = calibrate(
        logits[scored], [examples[row] for row in scored], job.first_decision(examples)
    )
    return export(cascade, vectors, decision, job.facts(network.paper), job.out)


def _run(member: nn.Module, posts: Sequence[Tensor]) -> Tensor:
    lengths = torch.tensor([len(post) for post in posts])
    mask = torch.arange(int(lengths.max())) < lengths[:, None]
    device = best_device()
    logits: Tensor = member(pad_sequence(list(posts), True).to(device), mask.to(device))[0]
    return logits


def _predict(member: nn.Module, posts: Sequence[Tensor]) -> np.ndarray:
    batches = by_length([len(post) for post in posts], 256, random.Random(0))
    with torch.no_grad():
        logits = torch.cat([_run(member, [posts[row] for row in batch]) for batch in batches])
    return np.asarray(logits.cpu().numpy()[np.argsort(np.concatenate(batches))])


def _fit_member(
    member: nn.Module,
    inputs: Sequence[Tensor],
    labels: Sequence[int | None],
    held_out: set[int],
    plan: Plan,
    job: Job,
    name: str,
) -> None:
    def batches(validation: bool, size: int, epoch: int) -> list[list[int]]:
        rows = [r for r, y in enumerate(labels) if y is not None and (r in held_out) == validation]
        rng = random.Random(f"{job.seed} {name} {epoch}")
        groups = by_length([len(inputs[row]) for row in rows], size, rng)
        # Batch normalization cannot learn from a single row.
        return [[rows[at] for at in group] for group in groups if validation or len(group) > 1]

    def loss(rows: list[int]) -> Tensor:
        logits = _run(member, [inputs[row] for row in rows])
        wanted = torch.tensor([labels[row] for row in rows], device=logits.device)
        if logits.shape[1] > 1:
            return functional.cross_entropy(logits, wanted)
        return functional.binary_cross_entropy_with_logits(logits[:, 0], wanted.float())

    # Subtask III has a sixth of the rows; smaller batches give it enough steps.
    size = _BATCH if sum(label is not None for label in labels) > 4000 else _BATCH // 2
    checkpoint = job.work / f"{name}.pt"
    fit(
        member,
        lambda epoch: batches(False, size, epoch),
        loss,
        plan,
        checkpoint,
        batches(True, 256, 0),
    )
