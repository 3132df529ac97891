import json
import shutil
from pathlib import Path

import pytest

from models import Classifier, TonfallError, open_bundle


def test_fast_is_small_and_holds_no_pickle():
    files = list(open_bundle("fast").folder.iterdir())
    assert sum(path.stat().st_size for path in files) < 25_000_000
    assert {path.suffix for path in files} == {".json", ".txt", ".npy", ".npz", ".onnx"}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "bundle.json").unlink(), "No model bundle"),
        (lambda folder: (folder / "offense.onnx").unlink(), "damaged.*offense.onnx"),
        (lambda folder: (folder / "words.txt").write_text("a"), "words.txt does not match"),
        (lambda folder: edit(folder, style="rgcl"), "bundle.json does not match"),
        (lambda folder: edit(folder, format_version=2), "format 2.*upgrade"),
    ],
)
def test_a_damaged_bundle_is_refused_by_name(tmp_path, damage, message):
    damage(folder := shutil.copytree(open_bundle("fast").folder, tmp_path / "copy"))
    with pytest.raises(TonfallError, match=message):
        Classifier(folder)


def edit(folder, **changes):
    path = folder / "bundle.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_bundle_of_format_1_still_gives_its_verdicts():
    stored = Classifier(Path(__file__).parent / "stored/bundle-1")
    offensive, harmless = stored.classify(["heute zarg", "der tag blume"])
    assert (offensive.score, harmless.score) == pytest.approx((0.9835, 0.2402), abs=1e-3)
    assert (offensive.category, offensive.highlights[0]["text"]) == ("INSULT", "zarg")
