"""One run of `tonfall train`: what it learns from, and where it keeps its checkpoints."""

import hashlib
import random
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from models import TonfallError
from models.arrays import Ints
from models.bundle import Bundle, require_free
from models.decision import Decision
from models.vectors import Vectors
from training.datasets import Example
from training.word_vectors import open_vectors


@dataclass(frozen=True)
class Job:
    arch: str
    data: Path
    out: Path
    own: Sequence[Example] | None = None
    """The examples of a user's file. Without them, `data` holds the GermEval files."""
    epochs: int | None = None
    seed: int = 1
    start: Bundle | None = None
    vectors: str = "vectors"
    corpus: Path | None = None
    teacher: str = "accurate"
    scores: Path = Path("teacher-scores")
    exclude: Sequence[Path] = field(default_factory=list)
    base_model: str | None = None

    @property
    def work(self) -> Path:
        return self.out.with_name(self.out.name + ".work")

    @contextmanager
    def running(self) -> Iterator[None]:
        """Resume this job's own checkpoints, and remove them once it has succeeded."""
        require_free(self.out)
        self.work.mkdir(parents=True, exist_ok=True)
        mark, fingerprint = self.work / "job", hashlib.sha256(repr(self).encode()).hexdigest()
        if mark.exists() and mark.read_text() != fingerprint:
            raise TonfallError(
                f"{self.work} holds a run with other data or options: repeat that command, "
                "or delete the folder."
            )
        if not mark.exists() and any(self.work.iterdir()):
            raise TonfallError(f"{self.work} is needed for checkpoints: move it, or change --out.")
        mark.write_text(fingerprint)
        torch.manual_seed(self.seed)
        yield
        shutil.rmtree(self.work)

    def open_vectors(self) -> Vectors:
        return open_vectors(self.start.folder if self.start else self.vectors)

    def folds(self, examples: Sequence[Example], count: int) -> list[int]:
        """A fold for each example, with the classes spread evenly and a text in one fold only."""
        labels = {example.text: repr(example[1:]) for example in examples}
        texts = list(labels)
        random.Random(self.seed).shuffle(texts)
        fold = {text: at % count for at, text in enumerate(sorted(texts, key=labels.__getitem__))}
        return [fold[example.text] for example in examples]

    def first_decision(self, examples: Sequence[Example]) -> Decision:
        """The rule before calibration. A stage that nothing taught stays silent."""
        rule = self.start.manifest["decision"] if self.start else {}
        for stage in ("category", "implicit"):
            taught = any(getattr(example, stage) is not None for example in examples)
            rule = rule | {f"has_{stage}": taught or rule.get(f"has_{stage}", False)}
        return Decision(**rule)

    def facts(self, style: str, **more: Any) -> dict[str, Any]:
        """What the manifest says of the bundle's origin."""
        origin = {"seed": self.seed, "from": self.start.id if self.start else None, **more}
        return {"name": self.arch, "arch": self.arch, "style": style, "training": origin}


def number_words(posts: Sequence[Sequence[str]]) -> tuple[list[str], list[Ints]]:
    """The distinct words, and each post as numbers into them."""
    numbers: dict[str, int] = {}
    rows: list[Ints] = [
        np.array([numbers.setdefault(word, len(numbers)) for word in post]) for post in posts
    ]
    return list(numbers), rows
