"""Word vectors for training: learned from a corpus, or read from fastText's own files."""

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import fasttext
import numpy as np

from models.arrays import Floats
from models.bundle import Bundle, open_bundle, write_bundle
from models.errors import TonfallError
from models.letters import fold
from models.lexicon import Lexicon
from models.reader import Reader
from models.vectors import Vectors

MOST_WORDS = 200_000
"""Words taken from a published file; they come most frequent first."""


def learn_vectors(texts: Sequence[str], out: Path, epochs: int = 12, min_count: int = 5) -> Bundle:
    """Train skip-gram vectors on normalized posts, and write them as a bundle of vectors alone."""
    read = cache(Lexicon([]).read)
    counts: Counter[str] = Counter()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for tokens in Reader(Lexicon([]), "raw").words_of(texts):
            counts.update(tokens)
            print(*map(read, tokens), file=file)
        file.flush()
        model = fasttext.train_unsupervised(
            file.name, dim=128, minn=3, maxn=5, bucket=100_000, epoch=epochs, neg=8,
            minCount=min_count, thread=os.cpu_count() or 1, verbose=0,
        )  # fmt: skip
    usual: defaultdict[str, str] = defaultdict(str)
    for token, _ in counts.most_common():
        usual[fold(token)] = usual[fold(token)] or token
    words = [word for word in model.words if word != "</s>"]
    vectors = Vectors.quantize(
        [usual[word] or word for word in words],
        np.stack([model.get_word_vector(word) for word in words]),
        model.get_input_matrix()[len(model.words) :],
        (3, 5),
    )
    return write_bundle(
        out, lambda folder: {"name": "vectors", "kind": "vectors", "vectors": vectors.save(folder)}
    )


def open_vectors(source: str | Path) -> Vectors:
    """The vectors of a bundle, or of a fastText `.bin` or `.vec` file."""
    path = Path(source)
    if path.suffix not in (".bin", ".vec"):
        bundle = open_bundle(source)
        if "vectors" not in bundle.manifest:
            raise TonfallError(f"The bundle {source} holds no word vectors: use another.")
        return Vectors.load(bundle.folder, bundle.manifest["vectors"])
    try:
        return _read_bin(path) if path.suffix == ".bin" else _read_vec(path)
    except (OSError, ValueError) as error:
        raise TonfallError(f"Cannot read fastText vectors from {path}: {error}") from error


def _read_bin(path: Path) -> Vectors:
    model = fasttext.load_model(str(path))
    settings = model.f.getArgs()
    rows = {word: model.get_word_vector(word) for word in model.words[:MOST_WORDS]}
    ngrams = model.get_input_matrix()[len(model.words) :]
    return _distinct(rows, ngrams if settings.maxn else None, (settings.minn, settings.maxn))


def _read_vec(path: Path) -> Vectors:
    with path.open(encoding="utf-8-sig") as file:
        lines = (line.rstrip().split(" ") for line in islice(file, MOST_WORDS + 1))
        # The first line, where there is one of two fields, gives the counts.
        rows = {word: np.array(row, np.float32) for word, *row in lines if len(row) > 1}
    return _distinct(rows, None, (0, 0))


def _distinct(rows: dict[str, Floats], ngrams: Floats | None, sizes: tuple[int, int]) -> Vectors:
    """Keep the most frequent spelling of each folded word."""
    first: dict[str, str] = {}
    for word in rows:
        first.setdefault(fold(word), word)
    words = np.stack([rows[word] for word in first.values()])
    return Vectors.quantize(
        list(first.values()), words, words[:0] if ngrams is None else ngrams, sizes
    )
