"""`fast`, from data to bundle."""

from itertools import compress

from models import TonfallError
from models.arrays import Floats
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
from training.targets import from_teacher
from training.teacher_scores import TeacherScores
from training.word_vectors import learn_vectors

_WIDTH = 64
"""Wider word vectors cost this network time and memory, and gain it nothing."""


def train_fast(job: Job) -> Bundle:
    material, small = gather(job), first_small(job, _WIDTH)
    read = Reader(small.vectors.lexicon, "plain").words_of
    lessons = Lessons(material, read, job.seed)
    if job.corpus:
        lessons.add_taught(*_taught(job, material, small.vectors, read, lessons))
    if job.own is None:
        lessons.add_swapped()
        lessons.add_written(len(lessons.all) // 5, 0.5)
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
) -> tuple[list[str], Floats]:
    """Corpus texts, and the teacher's scores as their targets."""
    scores = TeacherScores(open_bundle(job.teacher), job.scores, job.base_model)
    scout = Small(Student(vectors.width), vectors)
    scout = fit_small(job, scout, labelled.all, Plan(2, 0.003, "linear"), "scout")
    real, rewritten = texts_to_teach(
        read_corpus(job.corpus) if job.corpus else [],
        vectors.lexicon.spellings,
        read,
        lambda posts: scout.logits(posts)[:, 0],
        scores.has,
        job.seed,
    )
    real, rewritten = (list(compress(part, material.usable(part))) for part in (real, rewritten))
    # The teacher is quick to take offence where a group is named, so only its acquittals count.
    texts = real + list(compress(rewritten, scores.logits(rewritten)[:, 0] < -1))
    logits = scores.logits(texts)
    # The teacher has seen few single words, and too readily takes an odd one for an insult.
    logits[[len(text.split()) == 1 for text in texts], 0] -= 1.5
    return texts, from_teacher(logits)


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
