"""Long posts are judged in overlapping windows, and the most offensive window decides."""

from typing import NamedTuple

import numpy as np

from models.decision import Scores
from models.vectors import Floats, Ints

WINDOW = 64
"""A post of up to this many words is read in one piece."""


class Windows(NamedTuple):
    """One entry a window."""

    post: Ints
    offset: Ints
    length: Ints
    handicap: Floats
    """Taken off the logit: of many windows, one looks offensive by chance alone."""


def cut(lengths: Ints, glance: int | None) -> Windows:
    """Windows for posts of these many words. Long ones also get short windows of `glance`."""
    whole = _cut(lengths, WINDOW, 2)
    if glance is None:
        return whole
    short = _cut(lengths * (lengths > WINDOW), glance, 2.5)
    return Windows._make(map(np.concatenate, zip(whole, short, strict=True)))


def _cut(lengths: Ints, size: int, most_handicap: float) -> Windows:
    stride = size * 3 // 4
    counts = (1 + -(-np.maximum(lengths - size, 0) // stride)) * (lengths > 0)
    post = np.repeat(np.arange(len(lengths)), counts)
    nth = np.arange(len(post)) - (np.cumsum(counts) - counts)[post]
    length = np.minimum(lengths, size)[post]
    handicap = np.minimum(0.75 * np.log(lengths[post] / length), most_handicap)
    offset = np.minimum(nth * stride, lengths[post] - length)
    return Windows(post, offset, length, handicap.astype(np.float32))


def deciding(windows: Windows, scores: Scores) -> Ints:
    """For each post that has windows, the one with the highest score."""
    order = np.lexsort((-scores, windows.post))
    return order[np.flatnonzero(np.diff(windows.post[order], prepend=-1))]
