"""Corpus posts and single words that a language model graded by GermEval's guidelines."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from models.arrays import Floats
from training.targets import Taught

GRADES = Path(__file__).parent / "grades"

# What a grade's digit and letters stand for: about the shares of GermEval's own labels among the
# validation tweets that were graded alike.
_OFFENSIVE = (0.01, 0.07, 0.24, 0.43, 0.58, 0.7, 0.82, 0.92, 0.97, 0.99)
_CATEGORIES = {"P": (0.75, 0.2, 0.05), "I": (0.02, 0.73, 0.25), "A": (0.01, 0.25, 0.74)}
_IMPLICIT = {"e": 0.02, "x": 0.22, "m": 0.65}


def fingerprint(text: str) -> str:
    """Stands for a corpus post, whose text is not the project's to publish."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def graded_posts(corpus: Sequence[str]) -> list[Taught]:
    """The graded posts that this corpus has, in the order of the grades."""
    posts = {fingerprint(text): text for text in corpus}
    return [(posts[key], _target(grade)) for key, grade in _read("posts.tsv") if key in posts]


def graded_words() -> list[Taught]:
    return [(word, _target(grade)) for word, grade in _read("words.tsv")]


def _read(name: str) -> list[list[str]]:
    lines = (GRADES / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]


def _target(grade: str) -> Floats:
    """A grade is a digit, and for a post that may be offensive, two letters: `7Ie`."""
    offensive = _OFFENSIVE[int(grade[0])]
    if len(grade) == 1:
        return np.array([offensive, 0, 0, 0, 0, 1, 0, 0], np.float32)
    row = [offensive, *_CATEGORIES[grade[1]], _IMPLICIT[grade[2]], 1, offensive, offensive]
    return np.array(row, np.float32)
