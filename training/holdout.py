"""Keeps test texts out of training, however they got into another set or a written pattern."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from models.lexicon import Lexicon
from models.reader import Reader
from models.tokens import is_content
from training.datasets import TEST, Example, csv_rows, locate, read_germeval


def trainable(
    data: Path | None, validation: Iterable[Example], exclude: Iterable[Path]
) -> Callable[[Sequence[str]], list[bool]]:
    """Checks that texts have words, and not those of a test, validation or excluded text.

    Subtask III is no part of it: the contest gave its tweets out with their other labels.
    """
    read = Reader(Lexicon([]), "plain").words_of

    def keys(texts: Sequence[str]) -> list[str]:
        return [" ".join(filter(is_content, words)) for words in read(texts)]

    texts = [example.text for example in validation if example.offensive is not None]
    if path := data and locate(data, TEST):
        texts += [example.text for example in read_germeval(path)]
    if path := data and locate(data, "hatecheck-de.csv"):
        texts += [row["test_case"] for row in csv_rows(path)]
    for path in filter(None, [data and locate(data, "austrotox.jsonl"), *exclude]):
        texts += [json.loads(line)["text"] for line in path.read_bytes().splitlines()]
    held_out = {"", *keys(texts)}
    return lambda texts: [key not in held_out for key in keys(texts)]
