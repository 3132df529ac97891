"""fastText word vectors, stored in eight bits and looked up with numpy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Ints, firsts
from models.lexicon import Lexicon

LENGTH = 3.0
_FNV_START, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


@dataclass(frozen=True)
class Vectors:
    """A row for each known word, then the hashed character n-grams that spell all others."""

    lexicon: Lexicon
    table: NDArray[np.int8]
    word_scale: float
    ngram_scale: float
    ngram_sizes: Sequence[int]

    @classmethod
    def quantize(
        cls, spellings: Sequence[str], words: Floats, ngrams: Floats, sizes: Sequence[int]
    ) -> Self:
        scales = [float(np.abs(part).max(initial=1e-6)) / 127 for part in (words, ngrams)]
        parts = [np.rint(words / scales[0]), np.rint(ngrams / scales[1])]
        table = np.concatenate([part.astype(np.int8) for part in parts])
        return cls(Lexicon(spellings), table, scales[0], scales[1], list(sizes))

    def narrowed(self, width: int) -> Self:
        """The vectors along their `width` main axes, if they have more."""
        if self.width <= width:
            return self
        words = self.embed(self.lexicon.words)
        axes = np.linalg.eigh(words.T @ words)[1][:, -width:]
        rows = self.table[: len(words)] @ (axes * np.float32(self.word_scale))
        ngrams = self.ngram_table @ (axes * np.float32(self.ngram_scale))
        return self.quantize(self.lexicon.spellings, rows, ngrams, self.ngram_sizes)

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        return cls(load_lexicon(folder), np.load(folder / "vectors.npy"), **settings)

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the files, and return the settings that `load` needs."""
        save_lexicon(self.lexicon, folder)
        np.save(folder / "vectors.npy", self.table)
        names = ("word_scale", "ngram_scale", "ngram_sizes")
        return {name: getattr(self, name) for name in names}

    @property
    def width(self) -> int:
        return int(self.table.shape[1])

    @property
    def ngram_table(self) -> NDArray[np.int8]:
        return self.table[len(self.lexicon.words) :]

    def embed(self, words: Sequence[str]) -> Floats:
        """All vectors get one length, so that a rare word is no louder than a common one."""
        return with_length(self.raw(words), LENGTH)

    def raw(self, words: Sequence[str]) -> Floats:
        rows = np.array([self.lexicon.rows.get(word, -1) for word in words], dtype=np.intp)
        vectors: Floats = self.table[rows] * np.float32(self.word_scale)
        unknown = np.flatnonzero(rows < 0)
        vectors[unknown] = 0
        if len(unknown) and len(self.ngram_table):
            buckets, counts = self.ngrams([words[i] for i in unknown.tolist()])
            starts = firsts(counts)
            for count in np.unique(counts[counts > 0]).tolist():
                same = np.flatnonzero(counts == count)
                picked = buckets[np.arange(count)[:, None] + starts[same]]
                # Integer sums are exact, so a word's vector does not depend on its neighbours.
                wide = np.int16 if count < 256 else np.int32
                sums = self.ngram_table.take(picked, axis=0).sum(axis=0, dtype=wide)
                vectors[unknown[same]] = sums * (self.ngram_scale / count)
        return vectors

    def ngrams(self, words: Sequence[str]) -> tuple[Ints, Ints]:
        """The words' n-gram buckets end to end, hashed as fastText does, and how many each has."""
        text = "<" + "><".join(words) + ">"
        # fastText widens each byte as a signed char.
        data = np.frombuffer(text.encode(), np.int8).astype(np.uint32)
        heads = np.flatnonzero(data & 0xC0 != 0x80)
        widths = np.diff(heads, append=len(data))
        lengths = np.array([len(word) + 2 for word in words])
        ends = np.cumsum(lengths)
        room = np.repeat(ends, lengths) - np.arange(len(heads))
        shortest, longest = self.ngram_sizes
        hashes = np.full(len(heads), _FNV_START)
        heads, widths = np.append(heads, [0] * longest), np.append(widths, [1] * longest)
        columns = []
        for size in range(1, longest + 1):
            first, width = heads[size - 1 :][: len(room)], widths[size - 1 :][: len(room)]
            hashes = (hashes ^ data[first]) * _FNV_PRIME
            for byte in range(1, int(widths.max())):
                wide = np.flatnonzero(width > byte)
                hashes[wide] = (hashes[wide] ^ data[first[wide] + byte]) * _FNV_PRIME
            if size >= shortest:
                columns.append(hashes)
        fits = room[:, None] >= np.arange(shortest, longest + 1)
        counts = np.add.reduceat(fits.sum(axis=1), ends - lengths)
        return np.stack(columns, axis=1)[fits] % len(self.ngram_table), counts


def with_length(vectors: Floats, length: float) -> Floats:
    lengths = np.sqrt(np.square(vectors).sum(axis=1, keepdims=True))
    return np.asarray(vectors * (length / np.maximum(lengths, 1e-6)), np.float32)


def load_lexicon(folder: Path) -> Lexicon:
    return Lexicon((folder / "words.txt").read_bytes().decode().split("\n"))


def save_lexicon(lexicon: Lexicon, folder: Path) -> None:
    (folder / "words.txt").write_bytes("\n".join(lexicon.spellings).encode())
