"""A batch of texts to one array of word numbers, and a word back to its place."""

from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Ints, firsts, ranges
from models.lexicon import Lexicon
from models.pieces import Pieces, cut
from models.styles import STYLES
from models.tokens import split
from models.traits import CONTENT, traits_of

Read = Callable[[Sequence[str]], list[list[str]]]
"""Texts to their words."""

_MOST_WORDS, _MOST_TOKENS, _KEPT_SHARE = 120_000, 500_000, 0.6
_SLOTS = 2**20
_SLOT = np.dtype([("key", np.uint64), ("first", np.int32), ("count", np.int32)])
_TEXTS_AT_ONCE = 500
"""Keeps the arrays over their characters in the processor's cache."""


class Reading(NamedTuple):
    """`lengths` has an entry for each text. The others have one for each word, end to end."""

    lengths: Ints
    numbers: Ints
    starts: Ints
    ends: Ints
    """With `starts`, the word's place in its own text."""


class Reader:
    """Numbers the words as it meets them, and remembers the words of each piece.

    A piece's key picks its one slot. A piece that has lost its slot to another is read again.
    """

    def __init__(self, lexicon: Lexicon, style: str) -> None:
        self._lexicon, self._style = lexicon, STYLES[style]
        self._slots = np.zeros(_SLOTS, _SLOT)
        self._tokens = array("i")
        """Three entries a token: the word's number, and its start and end in its piece."""
        self._numbers: dict[str, int] = {}
        self._traits = bytearray()
        self._kept = 0, 0
        self.words: list[str] = []

    def make_room(self) -> None:
        """Bound the memory. The words that came first are the common ones, and stay."""
        fill = max(len(self.words) / _MOST_WORDS, len(self._tokens) / 3 / _MOST_TOKENS)
        if fill < _KEPT_SHARE:
            self._kept = len(self.words), len(self._tokens)
        elif fill > 1:
            words, entries = self._kept
            for word in self.words[words:]:
                del self._numbers[word]
            del self.words[words:], self._traits[words:], self._tokens[entries:]
            self._slots["key"] *= self._slots["first"] < entries // 3

    def read(self, texts: Sequence[str]) -> Reading:
        starts = range(0, max(len(texts), 1), _TEXTS_AT_ONCE)
        parts = [self._read(cut(texts[at : at + _TEXTS_AT_ONCE])) for at in starts]
        return Reading._make(map(np.concatenate, zip(*parts, strict=True)))

    def words_of(self, texts: Sequence[str]) -> list[list[str]]:
        lengths, numbers, _, _ = self.read(texts)
        words = [*map(self.words.__getitem__, numbers.tolist())]
        runs = zip(firsts(lengths).tolist(), lengths.tolist(), strict=True)
        return [words[first : first + length] for first, length in runs]

    def traits(self, numbers: Ints) -> Ints:
        return np.frombuffer(self._traits, np.uint8).take(numbers)

    def _read(self, pieces: Pieces) -> Reading:
        found = self._slots.take(pieces.keys.view(np.intp) & _SLOTS - 1)
        if len(missing := np.flatnonzero(found["key"] != pieces.keys)):
            keys, rows, back = np.unique(pieces.keys[missing], True, True)
            new = np.empty(len(keys), _SLOT)
            ends = self._learn(pieces.strings(missing[rows]))
            new["key"], new["first"], new["count"] = keys, ends[:-1], np.diff(ends)
            self._slots[keys.view(np.intp) & _SLOTS - 1], found[missing] = new, new[back]
        counts = found["count"].astype(np.intp)
        known = np.frombuffer(self._tokens, np.int32).reshape(-1, 3)
        numbers, starts, ends = known.take(ranges(found["first"], counts), axis=0).T
        edges = np.append(np.searchsorted(pieces.bounds, pieces.text_starts), len(counts))
        lengths = np.diff(np.append(0, np.cumsum(counts))[edges])
        shift = np.repeat(pieces.bounds[:-1], counts) - np.repeat(pieces.text_starts, lengths)
        return Reading(lengths, numbers, starts + shift, ends + shift)

    def _learn(self, pieces: list[str]) -> Ints:
        """Remember these pieces' tokens, and return the bounds of each piece's among all."""
        tokens, style, lexicon, numbers = self._tokens, self._style, self._lexicon, self._numbers
        bounds = [len(tokens)]
        for piece in pieces:
            for token, start, end in split(piece):
                if word := style(lexicon, token):
                    number = numbers.get(word)
                    tokens.extend((self._add(word) if number is None else number, start, end))
            bounds.append(len(tokens))
        return np.array(bounds, np.intp) // 3

    def _add(self, word: str) -> int:
        number = self._numbers[word] = len(self.words)
        self.words.append(word)
        self._traits.append(traits_of(word))
        return number


def content_spans(texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    """For each text, the places of the tokens that can be highlights."""
    reader = Reader(Lexicon([]), "raw")
    lengths, numbers, starts, ends = reader.read(texts)
    kept = np.flatnonzero(reader.traits(numbers) & CONTENT)
    spans = np.split(np.stack([starts, ends], 1)[kept], np.searchsorted(kept, np.cumsum(lengths)))
    return [[(start, end) for start, end in part.tolist()] for part in spans[:-1]]
