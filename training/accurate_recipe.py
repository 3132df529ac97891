"""`accurate`, from data to bundle."""

import random
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from typing import Any

from models.bert import AdaptedBert
from models.bert_engine import load_bert
from models.bundle import Bundle, write_bundle
from models.reader import Reader
from models.vectors import load_lexicon, save_lexicon
from training.calibration import calibrate
from training.datasets import Example
from training.job import Job
from training.material import gather
from training.teacher import BASE, REVISION, teacher_epoch, teacher_logits, train_adapter


def train_accurate(job: Job) -> Bundle:
    train, validation, extra, usable, share = gather(job)
    if job.start:
        model, lexicon = load_bert(job.start, job.base_model), load_lexicon(job.start.folder)
    else:
        model = AdaptedBert(job.base_model) if job.base_model else AdaptedBert(BASE, REVISION)
        lexicon = job.open_vectors().lexicon
    read = Reader(lexicon, "cased").words_of

    def examples(rng: random.Random) -> list[tuple[Example, float]]:
        rows = [(e, 1.0) for e in train] if job.own else teacher_epoch(train, extra, rng)
        return list(compress(rows, usable([example.text for example, _ in rows])))

    train_adapter(
        model,
        examples,
        read,
        job.epochs or (3 if job.own else 2),
        job.seed,
        job.work / "adapter.pt",
    )

    def fill(folder: Path) -> dict[str, Any]:
        model.save_adapter(folder)
        save_lexicon(lexicon, folder)
        model.load_adapter(folder)  # calibrate the weights as they were rounded for the file
        model.merge()
        logits = teacher_logits(model, read([e.text for e in validation]), "validation")
        decision = calibrate(logits, validation, job.first_decision(train), share)
        return {
            "kind": "bert",
            **job.facts("cased"),
            "base": {"name": BASE, "revision": REVISION},
            "decision": asdict(decision),
        }

    return write_bundle(job.out, fill)
