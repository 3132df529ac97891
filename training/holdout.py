"""Keeps test texts out of training, however they got into another set or a written pattern."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from models.lexicon import Lexicon
from models.styles import word_reader
from models.tokens import is_content
from training.datasets import TEST, Example, csv_rows, locate, read_germeval


def trainable(
    data: Path | None, validation: Iterable[Example], exclude: Iterable[Path]
) -> Callable[[str], bool]:
    """A check that a text has words, and not those of a test, validation or excluded text.

    Subtask III is no part of it: the contest gave its tweets out with their other labels.
    """
    read = word_reader(Lexicon([]), "plain")

    def key(text: str) -> str:
        return " ".join(filter(is_content, read(text)))

    texts = [example.text for example in validation if example.offensive is not None]
    if path := data and locate(data, TEST):
        texts += [example.text for example in read_germeval(path)]
    if path := data and locate(data, "hatecheck-de.csv"):
        texts += [row["test_case"] for row in csv_rows(path)]
    for path in filter(None, [data and locate(data, "austrotox.jsonl"), *exclude]):
        texts += [json.loads(line)["text"] for line in path.read_bytes().splitlines()]
    held_out = {"", *map(key, texts)}
    return lambda text: key(text) not in held_out
