"""The labelled examples that the two shipped networks learn from."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

from training import datasets
from training.datasets import Example
from training.graded import graded_posts
from training.holdout import trainable
from training.job import Job
from training.progress import report
from training.targets import Taught

OTHER_GUIDELINES = 0.6
"""The weight of a label that was not given under GermEval's guidelines."""


class Material(NamedTuple):
    train: list[Example]
    validation: list[Example]
    extra: dict[str, list[Example]]
    graded: list[Taught]
    """The posts of the job's corpus that have a model's grade."""
    usable: Callable[[Sequence[str]], list[bool]]
    """Whether each text may be trained on."""
    share: float | None
    """The share of offensive posts, where the validation examples are no fair sample of it."""


def gather(job: Job) -> Material:
    """GermEval and the extra sets, or else a user's own examples with a fifth held out."""
    if job.own is None:
        train, validation = datasets.germeval_split(job.data)
        extra = datasets.extra_sets(job.data)
        graded = graded_posts(datasets.read_corpus(job.corpus)) if job.corpus else []
    else:
        folds = job.folds(job.own, 5)
        train = [example for example, fold in zip(job.own, folds, strict=True) if fold]
        validation = [example for example, fold in zip(job.own, folds, strict=True) if not fold]
        extra, graded = {}, []
    has_words = trainable(None, [], [])([example.text for example in validation])
    usable = (
        trainable(None, [], job.exclude)
        if job.own
        else trainable(job.data, validation, job.exclude)
    )
    report(
        f"{len(train)} examples, {len(validation)} held out; {len(graded)} graded posts; "
        f"extra sets: {list(extra)}"
    )
    labels = [e.offensive for e in [*train, *validation] if e.offensive is not None]
    share = None if job.own else sum(labels) / len(labels)
    return Material(train, list(compress(validation, has_words)), extra, graded, usable, share)
