"""Every network learns, ignores padding, and is served as torch computes it."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from models import Classifier, open_bundle
from models.decision import Decision
from models.reader import Reader
from models.vectors import LENGTH, Vectors, with_length
from training import loop
from training.calibration import calibrate
from training.datasets import Example
from training.export import stored_weights
from training.job import Job
from training.networks import NETWORKS
from training.paper_recipe import PerSubtask
from training.student import Student
from training.train import train
from training.word_vectors import open_vectors

FILLER = ["der", "tag", "war", "lang", "und", "heute", "wir"]
SIGNS = {
    "blume": (False, None, None),
    "zarg": (True, "INSULT", False),
    "murk": (True, "ABUSE", True),
}


def examples(count, seed):
    rng, made = random.Random(seed), []
    for sign in rng.choices(list(SIGNS), k=count):
        words = [sign, *rng.choices(FILLER, k=rng.randint(1, 4))]
        made.append(Example(" ".join(rng.sample(words, len(words))), *SIGNS[sign]))
    return made


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    torch.set_num_threads(1)
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("vectors") / "tiny.vec"
    rows = [" ".join([word, *map(str, rng.normal(size=16))]) for word in [*FILLER, *SIGNS]]
    path.write_text("\n".join(["10 16", *rows]))
    return str(path)


def job(arch, out, vectors, epochs=6):
    return Job(arch, out, out, own=examples(200, 0), epochs=epochs, vectors=vectors)


@pytest.mark.parametrize("arch", [*NETWORKS, "fast"])
def test_it_learns_a_tiny_set_and_its_bundle_agrees_with_torch(
    arch, vectors, tmp_path, monkeypatch
):
    monkeypatch.setattr("training.paper_recipe.FOLDS", 2)
    bundle = train(job(arch, tmp_path / "bundle", vectors, 25 if arch == "cnn2d" else 12))
    classifier, unseen = Classifier(bundle.folder), examples(30, 1)
    verdicts = classifier.classify([example.text for example in unseen], all_stages=True)
    pairs = list(zip(unseen, verdicts, strict=True))
    assert sum((v.label == "OFFENSE") == e.offensive for e, v in pairs) >= 28
    assert sum(v.category != e.category for e, v in pairs if e.offensive) <= 2
    assert all(v.highlights for v in verdicts if v.label == "OFFENSE")
    assert verdicts == [classifier.classify([e.text], all_stages=True)[0] for e in unseen]

    table = Vectors.load(bundle.folder, bundle.manifest["vectors"])
    cascade = (Student(16) if arch == "fast" else PerSubtask(NETWORKS[arch], 16)).eval()
    cascade.load_state_dict(stored_weights(bundle))
    read = Reader(table.lexicon, bundle.manifest["style"]).words_of
    for example, verdict in pairs[:10]:
        with torch.no_grad():
            logit, weights, carried = cascade.offense(
                cascade.words(torch.from_numpy(table.embed(*read([example.text]))))[None]
            )
            _, implicit = classifier.decision.details(cascade.details(carried).numpy())
        assert verdict.score == pytest.approx(
            classifier.decision.offense(logit.numpy())[0], abs=2e-4
        )
        assert verdict.implicit_score == pytest.approx(implicit[0], abs=2e-4)
        for highlight in verdict.highlights[:1]:
            assert highlight["weight"] == pytest.approx(weights.max().item(), abs=1e-3)


@pytest.mark.parametrize("arch", NETWORKS)
@pytest.mark.parametrize("length", [1, 4])
def test_padding_changes_nothing(arch, length):
    torch.manual_seed(0)
    network, x = NETWORKS[arch](8, 4).eval(), torch.randn(2, 9, 8)
    mask = torch.arange(9) < torch.tensor([[length], [9]])
    padded, alone = network(x, mask), network(x[:1, :length], mask[:1, :length])
    torch.testing.assert_close(padded[0][:1], alone[0])
    torch.testing.assert_close(padded[1][:1, :length], alone[1], atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("arch", ["gru-attention", "fast"])
def test_an_interrupted_run_ends_as_a_whole_one(arch, vectors, tmp_path, monkeypatch):
    whole = train(job(arch, tmp_path / "whole", vectors, 3))
    step, steps = loop._step, []

    def failing(*arguments):
        steps.append(1)
        if len(steps) == 7:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(loop, "_step", failing)
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(job(arch, tmp_path / "resumed", vectors, 3))
    assert list((tmp_path / "resumed.work").glob("*.pt"))
    assert train(job(arch, tmp_path / "resumed", vectors, 3)).hash == whole.hash
    assert not (tmp_path / "resumed.work").exists()


def test_training_goes_on_from_a_stored_bundle_with_an_lstm(tmp_path):
    start = open_bundle(Path(__file__).parent / "stored/bundle-1")
    tuned = train(replace(job("fast", tmp_path / "tuned", "vectors", 2), start=start))
    assert stored_weights(tuned).keys() == stored_weights(start).keys()
    verdicts = Classifier(tuned.folder).classify(["heute zarg", "der tag blume"])
    assert [verdict.label for verdict in verdicts] == ["OFFENSE", "OTHER"]


def test_scores_move_halfway_to_the_share_of_offensive_posts_in_all_the_data():
    logits = np.zeros((1000, 5), np.float32)
    halves = [Example("", row % 2 == 0) for row in range(1000)]
    scores = [
        calibrate(logits, halves, Decision(), share).offense(logits[0, :1])[0]
        for share in (None, 0.25)
    ]
    assert scores == pytest.approx([0.5, 0.366], abs=0.01)


def test_unknown_words_get_fasttext_s_own_vectors(tmp_path):
    import fasttext

    (corpus := tmp_path / "corpus.txt").write_text("der tag war lang und heute gut\n" * 200)
    model = fasttext.train_unsupervised(
        str(corpus), dim=8, bucket=5000, minn=3, maxn=5, thread=12, verbose=0
    )
    model.save_model(str(tmp_path / "tiny.bin"))
    words = ["tag", "tagelang", "x", "grüß😀", "日本語"]
    table = open_vectors(tmp_path / "tiny.bin")
    wanted = with_length(np.stack([model[word] for word in words[:2]]), LENGTH)
    np.testing.assert_allclose(table.embed(words)[:2], wanted, atol=0.1)
    assert (
        table.ngrams(["grüß😀"])[0].tolist()
        == (model.get_subwords("grüß😀")[1] - len(model.words)).tolist()
    )
