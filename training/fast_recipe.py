"""`fast`, from data to bundle."""

from itertools import compress

from models import TonfallError
from models.bundle import Bundle, open_bundle
from models.reader import Read, Reader
from models.vectors import Vectors
from models.windows import WINDOW
from training.calibration import calibrate
from training.datasets import read_corpus
from training.distillation import texts_to_teach
from training.export import export
from training.job import Job
from training.lessons import Lessons
from training.loop import Plan
from training.material import Material, gather
from training.small_recipe import Small, first_small, fit_small, train_small
from training.student import Student
from training.targets import Taught, from_teacher, taught
from training.teacher_scores import TeacherScores
from training.word_vectors import learn_vectors

_WIDTH = 96
"""Of the word vectors. Every 32 axes add 5 MB to the bundle and to a worker."""


def train_fast(job: Job) -> Bundle:
    material, small = gather(job), first_small(job, _WIDTH)
    read = Reader(small.vectors.lexicon, "plain").words_of
    lessons = Lessons(material, read, job.seed)
    if job.corpus:
        lessons.add_taught(_taught(job, material, small.vectors, read, lessons))
        lessons.add_taught(taught(material.train))  # again, lest the corpus drown them out
    if job.own is None:
        lessons.add_words()
        lessons.add_swapped()
        lessons.add_written(len(lessons.all) // 16, 4)
        lessons.add_surroundings()
        lessons.add_slips()
    small = train_small(job, small, lessons, job.epochs)

    validation = material.validation
    logits = small.logits([words[:WINDOW] for words in read([e.text for e in validation])])
    decision = calibrate(logits, validation, job.first_decision(material.train), material.share)
    teacher = open_bundle(job.teacher).id if job.corpus else None
    return export(*small, decision, job.facts("plain", teacher=teacher), job.out)


def _taught(
    job: Job, material: Material, vectors: Vectors, read: Read, labelled: Lessons
) -> list[Taught]:
    """Texts with the teacher's scores as their targets."""
    scores = TeacherScores(open_bundle(job.teacher), job.scores, job.base_model)
    scout = Small(Student(vectors.width), vectors)
    scout = fit_small(job, scout, labelled.all, Plan(1, 0.005, "linear"), "scout")
    texts = texts_to_teach(
        read_corpus(job.corpus) if job.corpus else [],
        [example.text for example in material.train] + [text for text, _ in material.graded],
        read,
        lambda posts: scout.logits(posts)[:, 0],
        scores.has,
        job.seed,
    )
    texts = list(compress(texts, material.usable(texts)))
    targets = from_teacher(scores.logits(texts))
    # Few posts are implicitly offensive, but irony and loaded questions show in harmless ones too.
    targets[:, 7] += 1
    return list(zip(texts, targets, strict=True))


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
