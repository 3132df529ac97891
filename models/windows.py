"""Long posts are judged in overlapping windows, and the most offensive window decides."""

from typing import NamedTuple

import numpy as np

from models.decision import Scores
from models.vectors import Floats, Ints

WINDOW, STRIDE = 64, 48


class Windows(NamedTuple):
    """One entry a window, in the order of the posts."""

    post: Ints
    offset: Ints
    length: Ints
    handicap: Floats
    """Taken off the logit: of many windows, one looks offensive by chance alone."""


def cut(lengths: Ints) -> Windows:
    """Windows for posts of these many words. A post with none gets none."""
    counts = (1 + -(-np.maximum(lengths - WINDOW, 0) // STRIDE)) * (lengths > 0)
    post = np.repeat(np.arange(len(lengths)), counts)
    nth = np.arange(len(post)) - (np.cumsum(counts) - counts)[post]
    length = np.minimum(lengths, WINDOW)[post]
    handicap = np.minimum(0.75 * np.log(lengths[post] / length), 2).astype(np.float32)
    return Windows(post, np.minimum(nth * STRIDE, lengths[post] - length), length, handicap)


def deciding(windows: Windows, scores: Scores) -> Ints:
    """For each post that has windows, the one with the highest score."""
    order = np.lexsort((-scores, windows.post))
    return order[np.flatnonzero(np.diff(windows.post, prepend=-1))]
