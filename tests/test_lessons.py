"""What the shipped networks learn from, beside the public labels."""

import random

import numpy as np
import pytest

from models.lexicon import Lexicon
from models.reader import Reader
from training import augment, graded
from training.distillation import texts_to_teach


def test_grades_find_their_posts_by_fingerprint(tmp_path, monkeypatch):
    grades = {"Du Pfeife": "9Ie", "Guten Tag": "0", "Nicht im Korpus": "7Am"}
    rows = [f"{graded.fingerprint(text)}\t{grade}" for text, grade in grades.items()]
    (tmp_path / "posts.tsv").write_text("\n".join(["# heading", *rows]))
    monkeypatch.setattr(graded, "GRADES", tmp_path)
    found = dict(graded.graded_posts(["Guten Tag", "Ohne Note", "Du Pfeife"]))
    assert list(found) == ["Du Pfeife", "Guten Tag"]
    rude, kind = found.values()
    assert (rude[0] > 0.9, rude[1:4].argmax(), rude[4] < 0.1) == (True, 1, True)
    assert kind[0] < 0.1
    assert kind[5:].tolist() == [1, 0, 0]  # a harmless post teaches the later stages nothing


def test_every_shipped_grade_is_a_distribution(monkeypatch):
    keys = [line.split("\t")[0] for line in (graded.GRADES / "posts.tsv").read_text().splitlines()]
    monkeypatch.setattr(graded, "fingerprint", str)
    posts = graded.graded_posts(keys[1:])
    assert len(posts) == len(set(keys[1:]))
    targets = np.stack([target for _, target in posts + graded.graded_words()])
    assert targets[targets[:, 6] > 0, 1:4].sum(1) == pytest.approx(1)


def test_written_posts_have_every_slot_filled_and_every_label():
    examples = augment.composed(random.Random(1))
    assert [example.text for example in examples if "{" in example.text] == []
    assert {example[1:3] for example in examples} == {
        (False, None), (True, "PROFANITY"), (True, "INSULT"), (True, "ABUSE"),
    }  # fmt: skip


def test_the_teacher_gets_new_posts_and_the_clauses_of_labelled_ones():
    labelled = ["Schönes Wetter heute, du alte Pfeife"]
    texts = texts_to_teach(
        ["@a Schönes Wetter heute, du alte Pfeife", "Ein neuer Beitrag"],
        labelled,
        Reader(Lexicon([]), "plain").words_of,
        lambda posts: np.zeros(len(posts), np.float32),
        lambda texts: [False] * len(texts),
        seed=1,
    )
    assert sorted(texts) == ["Ein neuer Beitrag", "Schönes Wetter heute", "du alte Pfeife"]
