"""Long posts are judged in overlapping windows, and the most offensive window decides."""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, Mask, firsts, ranges
from models.decision import Scores

WINDOW = 64
"""A post of up to this many words is read in one piece."""


class Windows(NamedTuple):
    """One entry a window."""

    post: Ints
    start: Ints
    """Its first word, among the words of all posts."""
    length: Ints
    handicap: Floats
    """Taken off the logit: of many windows, one looks offensive by chance alone."""


def cut(lengths: Ints, judged: Mask, glance: int | None) -> Windows:
    """Windows for the judged posts. Long ones also get short windows of `glance` words."""
    whole = _cut(lengths, judged, WINDOW, 2)
    if glance is None or not (long := judged & (lengths > WINDOW)).any():
        return whole
    return Windows._make(
        map(np.concatenate, zip(whole, _cut(lengths, long, glance, 2.5), strict=True))
    )


def _cut(lengths: Ints, wanted: Mask, size: int, most_handicap: float) -> Windows:
    stride = size * 3 // 4
    counts = (1 + -(-np.maximum(lengths - size, 0) // stride)) * wanted
    post = np.repeat(np.arange(len(lengths)), counts)
    length = np.minimum(lengths, size)[post]
    handicap = np.minimum(0.75 * np.log(lengths[post] / length), most_handicap)
    offset = np.minimum(ranges(np.zeros_like(counts), counts) * stride, lengths[post] - length)
    return Windows(post, firsts(lengths)[post] + offset, length, handicap.astype(np.float32))


def deciding(windows: Windows, scores: Scores) -> Ints:
    """For each post that has windows, the one with the highest score."""
    order = np.lexsort((-scores, windows.post))
    return order[np.flatnonzero(np.diff(windows.post[order], prepend=-1))]
