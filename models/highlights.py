"""A window's attention to the words that an event shows."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats, Ints
from models.reader import Reading
from models.traits import CONTENT
from models.verdict import Highlight

MOST_HIGHLIGHTS = 5
LIGHTEST_HIGHLIGHT = 0.08
"""Lighter words are left out, except for a post's heaviest."""


def heaviest(
    texts: Sequence[str], reading: Reading, traits: Ints, starts: Ints, weights: Floats
) -> list[tuple[Highlight, ...]]:
    """The highlights of each text, from the start and the weights of its deciding window."""
    places = starts[:, None] + np.arange(weights.shape[1])
    attention = np.where(traits.take(places, mode="clip") & CONTENT, weights, -1)
    attention = attention.astype(float).round(4)
    lightest = attention.max(axis=1, keepdims=True).clip(0, LIGHTEST_HIGHLIGHT)
    rows, columns = np.nonzero(attention >= lightest)
    order = np.lexsort((-weights[rows, columns], rows))
    rows, columns = rows[order], columns[order]
    words = places[rows, columns]
    spans = rows, reading.starts[words], reading.ends[words], attention[rows, columns]
    found: list[list[Highlight]] = [[] for _ in texts]
    for row, start, end, weight in zip(*(part.tolist() for part in spans), strict=True):
        text = texts[row][start:end]
        found[row].append({"start": start, "end": end, "text": text, "weight": weight})
    return [tuple(highlights[:MOST_HIGHLIGHTS]) for highlights in found]
