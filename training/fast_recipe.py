"""`fast`, from data to bundle."""

import random
from collections.abc import Sequence
from itertools import compress

import numpy as np

from models import TonfallError
from models.arrays import Floats
from models.bundle import Bundle, open_bundle
from models.reader import Read, Reader
from models.vectors import Vectors
from models.windows import WINDOW
from training import augment
from training.calibration import calibrate
from training.datasets import Example, read_corpus
from training.distillation import texts_to_teach
from training.export import export, stored_weights
from training.job import Job
from training.loop import Plan
from training.material import OTHER_GUIDELINES, Material, gather
from training.student import WIDTH, Student
from training.student_loop import fit_student, student_logits
from training.targets import from_labels, from_teacher
from training.teacher_scores import TeacherScores
from training.word_vectors import learn_vectors

Lesson = tuple[list[str], Floats]
"""A post's words and its target row."""


def train_fast(job: Job) -> Bundle:
    material, vectors, rng = gather(job), job.open_vectors(), random.Random(job.seed)
    vectors = vectors if job.start else vectors.narrowed(WIDTH)
    read = Reader(vectors.lexicon, "plain").words_of

    def windows_of(examples: Sequence[Example]) -> list[list[str]]:
        return [words[:WINDOW] for words in read([example.text for example in examples])]

    def lessons_from(examples: Sequence[Example], weight: float = 1) -> list[Lesson]:
        kept = list(compress(examples, material.usable([e.text for e in examples])))
        return list(zip(windows_of(kept), from_labels(kept, weight), strict=True))

    # GAHD is written to fool models, and one this small learns the wrong cues from it.
    others = [e for name, examples in material.extra.items() if name != "gahd" for e in examples]
    lessons = lessons_from(material.train) + lessons_from(others, OTHER_GUIDELINES)
    harmless = [e.text for e in [*material.train, *others] if e.offensive is False]
    if job.corpus:
        texts, targets = _taught(job, material, vectors, read, lessons)
        lessons += zip(read(texts), targets, strict=True)
        harmless += compress(texts, targets[:, 0] < 0.15)
    if job.own is None:
        swapped = [Example(text, False) for text in augment.name_a_group(harmless, rng)]
        lessons += lessons_from(swapped, OTHER_GUIDELINES)
        lessons += lessons_from(augment.written(len(lessons) // 4, rng))
        lessons += _with_emoji(lessons, len(lessons) // 8, rng, read)
        lessons += _joined(lessons, len(lessons) // 25, rng)
        noisy = rng.sample(lessons, len(lessons) // 5)
        lessons += [(augment.mistype(words, rng), target) for words, target in noisy]

    weights = stored_weights(job.start) if job.start else {}
    student = Student(vectors.width, recurrent="lstm.weight_ih_l0" in weights)
    if job.start:
        student.load_state_dict(weights)
        lessons += _remembered(student, vectors, lessons, lessons_from(augment.written(2000, rng)))
    # A small file needs more passes to add up to enough steps.
    epochs = job.epochs or (4 if len(lessons) > 10_000 else 8)
    plan = Plan(epochs, 0.001 if job.start else 0.004, "linear")
    vectors = _fit(student, vectors, lessons, plan, job, "fast")

    validation = material.validation
    logits = student_logits(student, vectors, windows_of(validation))
    decision = calibrate(logits, validation, job.first_decision(material.train), material.share)
    teacher = open_bundle(job.teacher).id if job.corpus else None
    return export(student, vectors, decision, job.facts("plain", teacher=teacher), job.out)


def _fit(
    student: Student, vectors: Vectors, lessons: list[Lesson], plan: Plan, job: Job, name: str
) -> Vectors:
    if not lessons:
        raise TonfallError(f"{job.data} holds no post with words to learn from.")
    posts, targets = zip(*lessons, strict=True)
    return fit_student(
        student, vectors, posts, np.stack(targets), plan, job.seed, job.work / f"{name}.pt"
    )


def _taught(
    job: Job, material: Material, vectors: Vectors, read: Read, labelled: list[Lesson]
) -> tuple[list[str], Floats]:
    """Corpus texts, and the teacher's scores as their targets."""
    scores = TeacherScores(open_bundle(job.teacher), job.scores, job.base_model)
    scout = Student(vectors.width)
    tuned = _fit(scout, vectors, labelled, Plan(2, 0.003, "linear"), job, "scout")
    texts = texts_to_teach(
        read_corpus(job.corpus) if job.corpus else [],
        vectors.lexicon.spellings,
        read,
        lambda posts: student_logits(scout, tuned, posts)[:, 0],
        scores.has,
        job.seed,
    )
    texts = list(compress(texts, material.usable(texts)))
    logits = scores.logits(texts)
    # The teacher has seen few single words, and too readily takes an odd one for an insult.
    logits[[len(text.split()) == 1 for text in texts], 0] -= 1.5
    return texts, from_teacher(logits)


def _with_emoji(
    lessons: Sequence[Lesson], count: int, rng: random.Random, read: Read
) -> list[Lesson]:
    """Short posts with a friendly emoji added, since a smiley does not undo an insult."""
    short = [lesson for lesson in lessons if len(lesson[0]) < 12]
    friendly = augment.slots()["EK"]
    emoji = read(["".join(rng.choices(friendly, k=rng.randint(1, 2))) for _ in range(count)])
    return [
        (added + words if rng.random() < 0.2 else words + added, target)
        for (words, target), added in zip(rng.choices(short, k=count), emoji, strict=True)
    ]


def _joined(lessons: Sequence[Lesson], count: int, rng: random.Random) -> list[Lesson]:
    """Posts amid harmless ones, so that neither length nor place moves a verdict."""
    judged = [lesson for lesson in lessons if lesson[1][5]]
    harmless = [words for words, target in judged if target[0] < 0.1]
    joined = []
    for words, target in rng.choices(judged, k=count):
        filler = [word for post in rng.choices(harmless, k=8) for word in post]
        filler = filler[: max(0, rng.choice([WINDOW, rng.randint(20, WINDOW)]) - len(words))]
        joined.append((rng.choice([filler + words, words + filler]), target))
    return joined


def _remembered(
    student: Student, vectors: Vectors, lessons: list[Lesson], general: list[Lesson]
) -> list[Lesson]:
    """The starting network's own answers, so that new labels do not wipe out what it knew."""
    posts = [words for words, _ in lessons + general]
    targets = from_teacher(student_logits(student, vectors, posts), temperature=1)
    targets[: len(lessons), 5:] *= np.stack([target[5:] == 0 for _, target in lessons])
    targets[len(lessons) :, 5:] *= 0.3
    return list(zip(posts, targets, strict=True))


def train_vectors(job: Job) -> Bundle:
    """Word vectors alone, from the corpus and the training texts."""
    if job.corpus is None:
        raise TonfallError("Word vectors need --corpus FILE.")
    material = gather(job)
    examples = [e for e in material.train if e.offensive is not None]
    examples += [example for examples in material.extra.values() for example in examples]
    return learn_vectors(
        read_corpus(job.corpus) + [e.text for e in examples], job.out, job.epochs or 12
    )
