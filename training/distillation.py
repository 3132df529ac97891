"""Chooses which unlabelled texts are worth the teacher's time."""

import random
from collections.abc import Callable, Sequence

import numpy as np

from models.arrays import Floats
from models.reader import Read
from models.tokens import is_content
from models.windows import WINDOW
from training import augment

POSTS, GROUP_POSTS, SINGLE_WORDS = 90_000, 3000, 8000


def texts_to_teach(
    corpus: Sequence[str],
    spellings: Sequence[str],
    read: Read,
    scout: Callable[[list[list[str]]], Floats],
    scored: Callable[[Sequence[str]], list[bool]],
    seed: int,
) -> tuple[list[str], list[str]]:
    """Single words and corpus posts; then posts and sentences rewritten to speak of a group.

    The teacher is slow and most of a corpus is plainly harmless. So a text's chance grows with
    the offense logit that `scout`, a first rough network, gives it, and falls with its length.
    Texts that are already `scored` cost nothing, and come first.
    """

    def draw(texts: Sequence[str], count: int, floor: float) -> list[str]:
        posts = {
            tuple(words): text
            for words, text in zip(read(texts), texts, strict=True)
            if 0 < len(words) <= WINDOW
        }
        if not posts:
            return []
        offense = 0.5 + 0.5 * np.tanh(scout([list(words) for words in posts]) / 3)
        chances = (offense + floor) / np.array([len(words) + 8 for words in posts])
        race = np.random.default_rng(seed).exponential(size=len(posts)) / chances
        kept = list(posts.values())
        order = np.lexsort((race, np.logical_not(scored(kept))))
        return [kept[row] for row in order[:count]]

    words = draw(list(filter(is_content, spellings)), SINGLE_WORDS, 0.03)
    swapped = draw(augment.name_a_group(corpus, random.Random(seed)), GROUP_POSTS, 1)
    said = augment.said_of_a_group(corpus, random.Random(seed))
    return words + draw(corpus, POSTS, 0.02), swapped + said
