"""Array types, and the arithmetic of runs that lie end to end in one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def firsts(lengths: Ints) -> Ints:
    """Where each run starts."""
    return np.asarray(np.cumsum(lengths) - lengths)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, end to end."""
    places = np.repeat(starts - firsts(lengths), lengths)
    places += np.arange(len(places))
    return places
