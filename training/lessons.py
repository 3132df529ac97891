"""What the small network learns from: labelled posts, taught ones, and variations of both."""

import random
from collections.abc import Sequence
from itertools import compress

from models.arrays import Floats
from models.reader import Read
from models.windows import WINDOW
from training import augment
from training.datasets import Example
from training.material import OTHER_GUIDELINES, Material
from training.targets import from_labels

Lesson = tuple[list[str], Floats]
"""A post's words and its target row."""


class Lessons:
    """Starts with the labelled examples."""

    def __init__(self, material: Material, read: Read, seed: int) -> None:
        self._usable, self._read, self._rng = material.usable, read, random.Random(seed)
        # GAHD is written to fool models, and one this small learns the wrong cues from it.
        others = [e for name, found in material.extra.items() if name != "gahd" for e in found]
        self.all = self._of(material.train) + self._of(others, OTHER_GUIDELINES)
        self._harmless = [e.text for e in [*material.train, *others] if e.offensive is False]

    def _of(self, examples: Sequence[Example], weight: float = 1) -> list[Lesson]:
        kept = list(compress(examples, self._usable([example.text for example in examples])))
        posts = [words[:WINDOW] for words in self._read([example.text for example in kept])]
        return list(zip(posts, from_labels(kept, weight), strict=True))

    def written(self, count: int) -> list[Lesson]:
        return self._of(augment.written(count, self._rng))

    def add_taught(self, texts: Sequence[str], targets: Floats) -> None:
        """The labels then count half: the teacher knows them, and they are easy to overfit."""
        for _, target in self.all:
            target[5:] /= 2
        self.all += zip(self._read(texts), targets, strict=True)
        self._harmless += compress(texts, targets[:, 0] < 0.15)

    def add_written(self, count: int, weight: float = 1) -> None:
        objections = augment.written(count // 5, self._rng, {"OBJECTIONS": 0.55, "DENIALS": 0.45})
        for words, target in self.written(count) + self._of(objections):
            target[5:] *= weight
            # GermEval draws the line between insult and abuse less tidily than the patterns.
            target[6] *= 0.3
            self.all.append((words, target))

    def add_swapped(self) -> None:
        """Add the harmless posts about people, now about a group."""
        texts = augment.name_a_group(self._harmless, self._rng)
        self.all += self._of([Example(text, False) for text in texts], OTHER_GUIDELINES)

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
