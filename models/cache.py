"""The tiers of the embedding cache that lie behind the process's own table."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from models.arrays import Floats


class EmbeddingStore(Protocol):
    """Embeddings shared between processes. It may forget anything, and never raises."""

    def get(self, model: str, names: Sequence[str]) -> list[bytes | None]: ...

    def put(self, model: str, embeddings: dict[str, bytes]) -> None: ...


class SharedCache:
    """Asks the store once for what the process lacks, and computes the rest."""

    def __init__(self, model: str, store: EmbeddingStore | None) -> None:
        self._model, self._store = model, store
        self.lookups: Counter[str] = Counter()
        """How many embeddings came from `memory`, from `redis`, or were `computed`."""

    def fetch(self, names: Sequence[str], compute: Callable[[Sequence[str]], Floats]) -> Floats:
        """One row for each name, the same whichever tier had it."""
        if self._store is None:
            self.lookups["computed"] += len(names)
            return compute(names)
        stored = self._store.get(self._model, names)
        missing = [name for name, row in zip(names, stored, strict=True) if row is None]
        self.lookups.update(redis=len(names) - len(missing), computed=len(missing))
        fresh: dict[str, bytes] = {}
        if missing:
            fresh = {
                name: row.tobytes() for name, row in zip(missing, compute(missing), strict=True)
            }
            self._store.put(self._model, fresh)
        rows = b"".join([row or fresh[name] for name, row in zip(names, stored, strict=True)])
        return np.frombuffer(rows, np.float32).reshape(len(names), -1)
