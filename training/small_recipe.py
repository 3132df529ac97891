"""Trains the small network, which is all of `fast` and one half of `accurate`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from models import TonfallError
from models.arrays import Floats
from models.bundle import Bundle
from models.lexicon import Lexicon
from models.pair_engine import blend
from models.vectors import Vectors
from models.windows import WINDOW
from training.export import stored_weights
from training.job import Job
from training.lessons import Lesson, Lessons
from training.loop import Plan
from training.student import Student
from training.student_loop import Posts, fit_student, student_logits
from training.targets import from_teacher


class Small(NamedTuple):
    network: Student
    vectors: Vectors

    def logits(self, posts: Posts) -> Floats:
        return student_logits(self.network, self.vectors, posts)


def stored_small(bundle: Bundle) -> Small:
    weights = stored_weights(bundle)
    vectors = Vectors.load(bundle.folder, bundle.manifest["vectors"])
    network = Student(vectors.width, recurrent="lstm.weight_ih_l0" in weights)
    network.load_state_dict(weights)
    return Small(network, vectors)


def first_small(job: Job, width: int) -> Small:
    """The network that the job starts from, or a new one on vectors of at most this width."""
    if job.start:
        return stored_small(job.start)
    vectors = job.open_vectors().narrowed(width)
    return Small(Student(vectors.width), vectors)


def train_small(job: Job, small: Small, lessons: Lessons, epochs: int | None) -> Small:
    # A small file needs more passes to add up to enough steps.
    plan = Plan(epochs or (3 if len(lessons.all) > 10_000 else 8), 0.004, "linear")
    if job.start:
        lessons.all += _remembered(small, lessons.all, lessons.written(2000))
        plan = replace(plan, learning_rate=0.001)
    elif job.corpus:  # many soft targets are hard to overfit
        small.network.dropout.p = 0.06
        plan = Plan(epochs or 3, 0.006, "linear", sparse_factor=1.5)
    return fit_small(job, small, lessons.all, plan, "small")


def fit_small(job: Job, small: Small, lessons: Sequence[Lesson], plan: Plan, name: str) -> Small:
    if not lessons:
        raise TonfallError(f"{job.data} holds no post with words to learn from.")
    posts, targets = zip(*lessons, strict=True)
    vectors = fit_student(*small, posts, np.stack(targets), plan, job.seed, job.work / f"{name}.pt")
    return Small(small.network, vectors)


def _remembered(small: Small, lessons: list[Lesson], general: list[Lesson]) -> list[Lesson]:
    """The starting network's own answers, so that new labels do not wipe out what it knew."""
    posts = [words for words, _ in lessons + general]
    targets = from_teacher(small.logits(posts), temperature=1)
    targets[: len(lessons), 5:] *= np.stack([target[5:] == 0 for _, target in lessons])
    targets[len(lessons) :, 5:] *= 0.3
    return list(zip(posts, targets, strict=True))


def folded(lexicon: Lexicon, posts: Posts) -> list[list[str]]:
    """BERT's words, as the small network beside it reads them."""
    read = cache(lexicon.read)
    return [[*map(read, words[:WINDOW])] for words in posts]


def paired(bert_logits: Floats, small: Small | None, posts: Posts, share: float) -> Floats:
    """The logits that `accurate` serves. A bundle may hold BERT alone."""
    if small is None:
        return bert_logits
    return blend(bert_logits, small.logits(folded(small.vectors.lexicon, posts)), share)
