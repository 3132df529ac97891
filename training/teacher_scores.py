"""The teacher's logits, kept on disk so that it scores no post twice."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from models.arrays import Floats
from models.bundle import Bundle
from models.errors import TonfallError, needs_extra
from models.pair_engine import bert_share
from models.reader import Reader
from models.vectors import load_lexicon
from training.progress import report
from training.small_recipe import paired, stored_small

_POSTS_BETWEEN_SAVES = 2000


class TeacherScores:
    def __init__(self, teacher: Bundle, folder: Path, base_model: str | None) -> None:
        if teacher.manifest["kind"] not in ("bert", "pair"):
            raise TonfallError(f"{teacher.id} cannot teach: give --teacher an accurate bundle.")
        self._teacher, self._base_model = teacher, base_model
        self._read = Reader(load_lexicon(teacher.folder), "cased").words_of
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"{teacher.manifest['files']['adapter.safetensors'][:16]}.jsonl"
        self._known: dict[str, list[float]] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError):  # a line that an interruption cut off
                self._known |= json.loads(line)

    def _keys(self, texts: Sequence[str]) -> list[str]:
        return [" ".join(words) for words in self._read(texts)]

    def has(self, texts: Sequence[str]) -> list[bool]:
        return [key in self._known for key in self._keys(texts)]

    def logits(self, texts: Sequence[str]) -> Floats:
        """Five logits a text, on the teacher's calibrated scale."""
        keys = self._keys(texts)
        if missing := [key for key in dict.fromkeys(keys) if key not in self._known]:
            self._score(missing)
        rule = self._teacher.manifest["decision"]
        small = stored_small(self._teacher) if "vectors" in self._teacher.manifest else None
        raw = np.array([self._known[key] for key in keys], np.float32).reshape(-1, 5)
        raw = paired(raw, small, [key.split(" ") for key in keys], bert_share(self._teacher))
        # The categories' shift is a decision rule; the student will choose its own.
        shift = np.multiply(rule["shift"], [1, 0, 0, 0, 1])
        return np.asarray(raw * rule["scale"] + shift, np.float32)

    def _score(self, keys: Sequence[str]) -> None:
        with needs_extra("accurate"):
            from models.bert_engine import load_bert
            from training.teacher import teacher_logits
        model = load_bert(self._teacher, self._base_model)
        model.merge()
        for start in range(0, len(keys), _POSTS_BETWEEN_SAVES):
            part = keys[start : start + _POSTS_BETWEEN_SAVES]
            logits = teacher_logits(model, [key.split(" ") for key in part], "teacher")
            scored = dict(zip(part, logits.astype(float).round(3).tolist(), strict=True))
            with self._path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps(scored))
            self._known |= scored
            report(f"teacher: {start + len(part)} of {len(keys)} posts scored")
