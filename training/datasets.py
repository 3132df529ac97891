"""The public data sets, read into one shape."""

import csv
import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from models import CATEGORIES, TonfallError

TRAIN_2018, TEST_2018 = "germeval2018.training.txt", "germeval2018.test.txt"
TRAIN_2019 = "germeval2019.training_subtask1_2_korrigiert.txt"
TRAIN_IMPLICIT = "germeval2019.training_subtask3.txt"
TEST, TEST_IMPLICIT = "germeval2019GoldLabelsSubtask1_2.txt", "germeval2019GoldLabelsSubtask3.txt"

_CODE_POINT = re.compile(r"<U\+([0-9A-F]{4,8})>")


class Example(NamedTuple):
    """A text and whichever labels it has."""

    text: str
    offensive: bool | None = None
    category: str | None = None
    implicit: bool | None = None


def locate(data: Path, name: str) -> Path | None:
    """Find a data file, whether `data` is the whole download or its `germeval` folder."""
    roots = [data, data.resolve().parent] if data.resolve().name == "germeval" else [data]
    places = [root / part / name for root in roots for part in ("", "germeval", "extra", "eval")]
    return next((path for path in places if path.is_file()), None)


def require(data: Path, name: str) -> Path:
    if path := locate(data, name):
        return path
    raise TonfallError(f"{name} is not in {data}: `tonfall data --out DIR` downloads the sets.")


def read_germeval(path: Path) -> list[Example]:
    """Tab-separated text and labels, with GermEval's own escaping undone."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise TonfallError(f"{path} is not UTF-8: save it as UTF-8.") from error
    examples = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        text, coarse, fine, explicitness, *_ = [*line.rstrip().split("\t"), "", "", ""]
        for label, known in (
            (coarse, ("OFFENSE", "OTHER")),
            (fine, (*CATEGORIES, "OTHER", "NOTHING", "")),
            (explicitness, ("IMPLICIT", "EXPLICIT", "OTHER", "")),
        ):
            if label not in known:
                raise TonfallError(
                    f"{path}, line {number}: unknown label {label!r}; use {' or '.join(known[:2])}."
                )
        text = _CODE_POINT.sub(lambda match: chr(int(match[1], 16)), text)
        examples.append(
            Example(
                html.unescape(text).replace("|LBR|", "\n"),
                coarse == "OFFENSE",
                fine if fine in CATEGORIES else None,
                {"IMPLICIT": True, "EXPLICIT": False}.get(explicitness),
            )
        )
    return examples


def germeval(data: Path, *names: str) -> list[Example]:
    return [example for name in names for example in read_germeval(require(data, name))]


def germeval_split(data: Path) -> tuple[list[Example], list[Example]]:
    """Training and validation examples for the shipped bundles.

    The 2019 file is in order of author, and the test set's authors are new. Holding out whole
    runs of lines makes validation about as hard as the test.
    """
    recent, implicit = germeval(data, TRAIN_2019), germeval(data, TRAIN_IMPLICIT)
    train = germeval(data, TRAIN_2018, TEST_2018)
    validation: list[Example] = []
    for row, example in enumerate(recent):
        (validation if row % 1000 >= 700 else train).append(example)
    # Subtask III adds a label to 2018 tweets, which `train` already holds.
    for row, example in enumerate(implicit):
        only = Example(example.text, implicit=example.implicit)
        (validation if row % 5 == 0 else train).append(only)
    return train, validation


def csv_rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        yield from csv.DictReader(file)


def extra_sets(data: Path) -> dict[str, list[Example]]:
    """The sets labelled under other guidelines, as far as `data` has them."""
    sets = {}
    if path := locate(data, "upinf.tsv"):
        sets["upinf"] = read_germeval(path)
    if path := locate(data, "hasoc2020-train.csv"):
        rows = csv_rows(path)
        sets["hasoc"] = [Example(html.unescape(row["text"]), row["task1"] == "HOF") for row in rows]
    if path := locate(data, "gahd.csv"):
        # Its `dev` split stays unseen, to compare candidates on talk of groups.
        rows = (row for row in csv_rows(path) if row["split"] in ("train", "test"))
        sets["gahd"] = [Example(row["text"], row["label"] == "1") for row in rows]
    return sets


def read_corpus(path: Path) -> list[str]:
    """The `text` column of a Parquet file of unlabelled posts."""
    from pyarrow import ArrowException, parquet

    try:
        return list(parquet.read_table(path, columns=["text"])["text"].drop_null().to_pylist())
    except ArrowException as error:
        raise TonfallError(f"{path} is not a Parquet file with a column `text`.") from error
