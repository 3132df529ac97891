"""`accurate`, from data to bundle."""

import random
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from typing import Any

from models.bert import AdaptedBert
from models.bert_engine import load_bert
from models.bundle import Bundle, write_bundle
from models.pair_engine import bert_share
from models.reader import Reader
from models.vectors import load_lexicon, save_lexicon
from training.calibration import calibrate
from training.export import write_network
from training.job import Job
from training.lessons import Lessons
from training.material import Material, gather
from training.small_recipe import Small, first_small, folded, paired, train_small
from training.targets import Taught, taught
from training.teacher import BASE, REVISION, teacher_epoch, teacher_logits, train_adapter

_WIDTH = 32
"""Of the small network's word vectors, which are most of the bundle's size."""
_BERT_SHARE = 0.7


def train_accurate(job: Job) -> Bundle:
    material = gather(job)
    if job.start:
        model = load_bert(job.start, job.base_model)
    else:
        model = AdaptedBert(job.base_model) if job.base_model else AdaptedBert(BASE, REVISION)
    alone = job.start if job.start and job.start.manifest["kind"] == "bert" else None
    small = None if alone else first_small(job, _WIDTH)
    lexicon = load_lexicon(alone.folder) if alone else job.open_vectors().lexicon
    read = Reader(lexicon, "cased").words_of

    def examples(epoch: int, rng: random.Random) -> list[Taught]:
        rows = taught(material.train) if job.own else teacher_epoch(material, epoch, rng)
        return list(compress(rows, material.usable([text for text, _ in rows])))

    epochs = job.epochs or (3 if job.own else 2)
    train_adapter(model, examples, read, epochs, job.seed, job.work / "adapter.pt")
    if small:
        small = _train_companion(job, small, material)
        lexicon = small.vectors.lexicon

    share = bert_share(job.start) if job.start else _BERT_SHARE

    def fill(folder: Path) -> dict[str, Any]:
        model.save_adapter(folder)
        save_lexicon(lexicon, folder)
        model.load_adapter(folder)  # calibrate the weights as they were rounded for the file
        model.merge()
        posts = Reader(lexicon, "cased").words_of([e.text for e in material.validation])
        logits = paired(teacher_logits(model, posts, "validation"), small, posts, share)
        first = job.first_decision(material.train)
        return {
            "kind": "pair" if small else "bert",
            **job.facts("cased"),
            "base": {"name": BASE, "revision": REVISION},
            "decision": asdict(calibrate(logits, material.validation, first, material.share)),
            **(write_network(*small, folder) | {"bert_share": share} if small else {}),
        }

    return write_bundle(job.out, fill)


def _train_companion(job: Job, small: Small, material: Material) -> Small:
    """BERT has read few tweets. A network on their own word vectors makes other mistakes."""
    lexicon = small.vectors.lexicon
    read = Reader(lexicon, "cased").words_of
    lessons = Lessons(material, lambda texts: folded(lexicon, read(texts)), job.seed)
    if job.own is None:
        lessons.add_words()
        lessons.add_written(10_000, 3)
        lessons.add_surroundings()
    return train_small(job, small, lessons, 2 if job.corpus else None)
