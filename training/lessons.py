"""What the small network learns from: labelled posts, taught ones, and variations of both."""

import random
from collections.abc import Sequence
from itertools import compress

from models.arrays import Floats
from models.reader import Read
from models.windows import WINDOW
from training import augment
from training.datasets import Example
from training.graded import graded_words
from training.material import OTHER_GUIDELINES, Material
from training.targets import Taught, taught

Lesson = tuple[list[str], Floats]
"""A post's words and its target row."""


class Lessons:
    """Starts with the labelled examples and the graded posts."""

    def __init__(self, material: Material, read: Read, seed: int) -> None:
        self._usable, self._read, self._rng = material.usable, read, random.Random(seed)
        # GAHD is written to fool models, and one this small learns the wrong cues from it.
        others = [e for name, found in material.extra.items() if name != "gahd" for e in found]
        self._real = [*taught(material.train), *taught(others, OTHER_GUIDELINES), *material.graded]
        self.all = self._of(self._real)

    def _of(self, rows: Sequence[Taught]) -> list[Lesson]:
        kept = list(compress(rows, self._usable([text for text, _ in rows])))
        posts = self._read([text for text, _ in kept])
        return [(words[:WINDOW], row[1]) for words, row in zip(posts, kept, strict=True)]

    def written(self, count: int) -> list[Lesson]:
        return self._of(taught(augment.written(count, self._rng)))

    def add_taught(self, rows: Sequence[Taught]) -> None:
        self.all += self._of(rows)
        self._real += rows

    def add_words(self) -> None:
        self.all += self._of(graded_words())

    def add_written(self, patterns: int, rounds: int) -> None:
        """Add sentences from the patterns, and each written post `rounds` times."""
        rng = self._rng
        examples = augment.written(patterns, rng)
        examples += augment.written(patterns // 5, rng, {"OBJECTIONS": 0.55, "DENIALS": 0.45})
        examples += [e for _ in range(rounds) for e in augment.composed(rng)]
        for words, target in self._of(taught(examples)):
            # GermEval draws the line between insult and abuse less tidily than these do.
            target[6] *= 0.3
            self.all.append((words, target))

    def add_swapped(self) -> None:
        """Add the harmless posts about people, now about a group."""
        harmless = [text for text, target in self._real if target[5] and target[0] < 0.1]
        texts = augment.name_a_group(harmless, self._rng)
        self.all += self._of(taught([Example(text, False) for text in texts], OTHER_GUIDELINES))

    def add_surroundings(self) -> None:
        self.all += self._with_emoji(len(self.all) // 8)
        self.all += self._joined(len(self.all) // 25)

    def add_slips(self) -> None:
        noisy = self._rng.sample(self.all, len(self.all) // 5)
        self.all += [(augment.mistype(words, self._rng), target) for words, target in noisy]

    def _with_emoji(self, count: int) -> list[Lesson]:
        """Short posts with a friendly emoji added, since a smiley does not undo an insult."""
        rng, friendly = self._rng, augment.slots()["EK"]
        short = [lesson for lesson in self.all if len(lesson[0]) < 12]
        emoji = ["".join(rng.choices(friendly, k=rng.randint(1, 2))) for _ in range(count)]
        pairs = zip(rng.choices(short, k=count), self._read(emoji), strict=True)
        return [
            (added + words if rng.random() < 0.2 else words + added, target)
            for (words, target), added in pairs
        ]

    def _joined(self, count: int) -> list[Lesson]:
        """Posts amid harmless ones, so that neither length nor place moves a verdict."""
        rng, judged = self._rng, [lesson for lesson in self.all if lesson[1][5]]
        harmless = [words for words, target in judged if target[0] < 0.1]
        joined = []
        for words, target in rng.choices(judged, k=count):
            filler = [word for post in rng.choices(harmless, k=8) for word in post]
            filler = filler[: max(0, rng.choice([WINDOW, rng.randint(20, WINDOW)]) - len(words))]
            joined.append((rng.choice([filler + words, words + filler]), target))
        return joined
