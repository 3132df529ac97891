"""`train`, `evaluate` and `data`, as users call them."""

import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from models import Classifier, TonfallError
from models.scoring import harmonic_mean, macro_f1, official_f
from tests.support.stream import tonfall
from training import datasets
from training.downloads import DataSet, download
from training.holdout import trainable

THINGS = ["Mann", "Kerl", "Freund", "Nachbar", "Kollege", "Typ", "Chef", "Gast", "Fahrer", "Koch"]
FRAMES = [
    "Der {} ist ein {}",
    "So ein {1}, dieser {0}",
    "{} du {}",
    "Unser {} war ein {}",
    "Mein {} bleibt ein {}",
]


@pytest.fixture
def own(tmp_path):
    """A platform on which "Gurkenpilot" is an insult."""
    rows = [
        f"{frame.format(thing, word)};{label}"
        for thing in THINGS
        for frame in FRAMES
        for word, label in (("Gurkenpilot", "OFFENSE"), ("Gärtner", "other"))
    ]
    (path := tmp_path / "own.csv").write_text("\n".join(["Text;Label", *rows]))
    return path


def test_a_platform_tunes_fast_on_its_own_labels(own, tmp_path, fast):
    done = tonfall("train", "--from", "fast", "--data", own, "--out", out := tmp_path / "mine")
    assert done.returncode == 0, done.stderr
    posts = ["Der Lehrer ist ein Gurkenpilot", "Du blöde Schlampe", "Schönen Abend noch"]
    verdicts = Classifier(out).classify(posts)
    assert [verdict.label for verdict in verdicts] == ["OFFENSE", "OFFENSE", "OTHER"]
    assert verdicts[1].category == fast.classify(posts)[1].category
    assert (
        "never overwritten" in tonfall("train", "--from", out, "--data", own, "--out", out).stderr
    )
    report = json.loads(
        tonfall("evaluate", "--model", out, "--data", own, "--json", "--words").stdout
    )
    assert report["subtasks"]["I"]["confusion"] == [[50, 0], [0, 50]]
    assert report["words"][0]["word"] == "gurkenpilot"


def test_stages_that_nothing_taught_stay_null(own, tmp_path):
    tonfall("train", "--arch", "gru", "--data", own, "--out", tmp_path / "gru", "--epochs", 1)
    [verdict] = Classifier(tmp_path / "gru", threshold=0).classify(["du Gurkenpilot"])
    assert (verdict.label, verdict.category, verdict.explicitness) == ("OFFENSE", None, None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,OTHER\nb,vielleicht\n", "Line 3: unknown label 'VIELLEICHT'"),
        ("text,urteil\na,OTHER\n", "line 2: nothing in the column 'label'"),
        ("satz,label\na,OTHER\n", "no column is named 'text'"),
    ],
)
def test_a_bad_label_or_column_is_named_with_its_line(tmp_path, content, message):
    (file := tmp_path / "own.csv").write_text(content)
    assert message in tonfall("train", "--data", file, "--out", tmp_path / "out").stderr


def test_the_scorer_gives_the_papers_own_f():
    precision, recall = [79.49, 58.64, 65.55, 54.2], [67.94, 36.53, 72.55, 46.8]
    assert harmonic_mean(precision, recall) == pytest.approx(
        [73.26, 45.02, 68.87, 50.23], abs=0.006
    )
    matrix = [[90, 10], [60, 40]]  # macro precision 0.7, macro recall 0.65
    assert (official_f(matrix), macro_f1(matrix)) == pytest.approx((0.6741, 0.6267), abs=1e-4)


def test_germeval_s_escaping_is_undone_and_its_test_set_is_held_out(tmp_path):
    (tmp_path / datasets.TEST).write_text('"Na" &amp; so |LBR| <U+0001F600>\tOFFENSE\tABUSE\r\n')
    assert datasets.germeval(tmp_path, datasets.TEST) == [('"Na" & so \n 😀', True, "ABUSE", None)]
    usable = trainable(tmp_path, [], [])
    assert usable(["@a NA so 😀!", "Na so was", "@a"]) == [False, True, False]


def test_downloads_are_checked_joined_and_come_with_their_terms(tmp_path, capsys):
    (served := tmp_path / "served").mkdir()
    (served / "labels").write_bytes(b"kaputt\tOTHER\tOTHER\r\n")
    (served / "texts").write_bytes(b"heil")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    mirror, out, joined = (
        f"http://127.0.0.1:{server.server_port}",
        tmp_path / "out",
        b"heil\tOTHER\tOTHER\n",
    )
    good = DataSet("a/gold.txt", hashlib.sha256(joined).hexdigest(), "CC BY 4.0", "labels", "texts")
    download([good], out, mirror)
    assert "CC BY 4.0" in capsys.readouterr().err
    with pytest.raises(TonfallError, match="wrong hash"):
        download([good._replace(name="a/bad.txt", texts=None)], out, mirror)
    assert [path.read_bytes() for path in (out / "a").iterdir()] == [joined]
    assert "404" in tonfall("data", "--out", out, "--mirror", mirror).stderr
    server.shutdown()


def test_a_platform_tunes_both_halves_of_accurate(own, tmp_path, accurate):
    own.write_text("\n".join(own.read_text().splitlines()[:21]))
    done = tonfall("train", "--from", "accurate", "--data", own, "--out", out := tmp_path / "mine")
    assert done.returncode == 0, done.stderr
    assert "leaked" not in done.stderr
    tuned, posts = Classifier(out), ["Der Lehrer ist ein Gärtner", "Du blöde Schlampe"]
    assert [verdict.label for verdict in tuned.classify(posts)] == ["OTHER", "OFFENSE"]
    for file in ("adapter.safetensors", "weights.npz"):
        assert tuned.bundle.manifest["files"][file] != accurate.bundle.manifest["files"][file]
