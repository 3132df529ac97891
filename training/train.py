"""Hands a job to the recipe for its network."""

from models import TonfallError
from models.bundle import Bundle
from models.errors import needs_extra
from training.job import Job
from training.networks import NETWORKS
from training.paper_recipe import train_paper_network

ARCHS = ("fast", "accurate", "vectors", *NETWORKS)
FEWEST_EXAMPLES = 10


def train(job: Job) -> Bundle:
    _check(job)
    with job.running():
        if job.arch in NETWORKS:
            return train_paper_network(job)
        if job.arch == "fast":
            from training.fast_recipe import train_fast

            return train_fast(job)
        if job.arch == "vectors":
            from training.fast_recipe import train_vectors

            return train_vectors(job)
        with needs_extra("accurate"):
            from training.accurate_recipe import train_accurate
        return train_accurate(job)


def _check(job: Job) -> None:
    if job.arch not in ARCHS:
        raise TonfallError(f"Unknown network {job.arch!r}: use one of {', '.join(ARCHS)}.")
    if job.start and job.start.manifest.get("arch") != job.arch:
        raise TonfallError(f"{job.start.id} is no {job.arch} network: leave --arch out.")
    if job.start and job.vectors != "vectors":
        raise TonfallError(
            "A bundle keeps its own word vectors: give --from or --vectors, not both."
        )
    if job.corpus and job.arch in NETWORKS:
        raise TonfallError("The papers' networks learn from no corpus: leave --corpus out.")
    if job.own is not None:
        if job.corpus and job.arch == "accurate":
            raise TonfallError("On your own labels, accurate uses no corpus: leave --corpus out.")
        if len({example.text for example in job.own}) < FEWEST_EXAMPLES:
            raise TonfallError(f"{job.data} needs at least {FEWEST_EXAMPLES} different posts.")
        if len({example.offensive for example in job.own}) < 2:
            raise TonfallError(f"{job.data} needs both offensive and harmless posts.")
