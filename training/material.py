"""The labelled examples that the two shipped networks learn from."""

from collections.abc import Callable
from typing import NamedTuple

from training import datasets
from training.datasets import Example
from training.holdout import trainable
from training.job import Job
from training.progress import report

OTHER_GUIDELINES = 0.6
"""The weight of a label that was not given under GermEval's guidelines."""


class Material(NamedTuple):
    train: list[Example]
    validation: list[Example]
    extra: dict[str, list[Example]]
    usable: Callable[[str], bool]
    """Whether a text may be trained on."""


def gather(job: Job) -> Material:
    """GermEval and the extra sets, or else a user's own examples with a fifth held out."""
    if job.own is None:
        train, validation = datasets.germeval_split(job.data)
        extra = datasets.extra_sets(job.data)
    else:
        folds = job.folds(job.own, 5)
        train = [example for example, fold in zip(job.own, folds, strict=True) if fold]
        validation = [example for example, fold in zip(job.own, folds, strict=True) if not fold]
        extra = {}
    has_words = trainable(None, [], [])
    usable = (
        trainable(None, [], job.exclude)
        if job.own
        else trainable(job.data, validation, job.exclude)
    )
    report(f"{len(train)} examples, {len(validation)} held out; extra sets: {list(extra)}")
    return Material(train, [e for e in validation if has_words(e.text)], extra, usable)
