"""Chooses which unlabelled texts are worth the teacher's time."""

import random
import re
from collections.abc import Callable, Sequence

import numpy as np

from models.arrays import Floats
from models.reader import Read
from models.windows import WINDOW
from training import augment

POSTS, CLAUSES = 80_000, 40_000

_CLAUSE_END = re.compile(r"[.,:;!?\n]\s+")


def texts_to_teach(
    corpus: Sequence[str],
    labelled: Sequence[str],
    read: Read,
    scout: Callable[[list[list[str]]], Floats],
    scored: Callable[[Sequence[str]], list[bool]],
    seed: int,
) -> list[str]:
    """Corpus posts that have no label, clauses of posts that have one, and talk of groups.

    A clause's score tells the student which part of a post earned its label.

    The teacher is slow and most of a corpus is plainly harmless. So a text's chance grows with
    the offense logit that `scout`, a first rough network, gives it, and falls with its length.
    Texts that are already `scored` cost nothing, and come first.
    """
    known = set(map(tuple, read(labelled)))

    def draw(texts: Sequence[str], count: int, floor: float) -> list[str]:
        posts = {
            key: text
            for key, text in zip(map(tuple, read(texts)), texts, strict=True)
            if 1 < len(key) <= WINDOW and key not in known
        }
        if not posts:
            return []
        offense = 0.5 + 0.5 * np.tanh(scout([list(words) for words in posts]) / 2)
        chances = (offense + floor) / np.array([len(words) + 8 for words in posts])
        race = np.random.default_rng(seed).exponential(size=len(posts)) / chances
        kept = list(posts.values())
        order = np.lexsort((race, np.logical_not(scored(kept))))
        return [kept[row] for row in order[:count]]

    clauses = [clause for text in labelled for clause in _CLAUSE_END.split(text)]
    said = augment.said_of_a_group(corpus, random.Random(seed))
    return draw(corpus, POSTS, 0.01) + draw(clauses, CLAUSES, 0.02) + said
