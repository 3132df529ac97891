"""The teacher's logits, kept on disk so that it scores no post twice."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from models.bundle import Bundle
from models.errors import TonfallError, needs_extra
from models.styles import word_reader
from models.vectors import Floats, load_lexicon
from training.progress import report

_POSTS_BETWEEN_SAVES = 2000


def teacher_scores(
    teacher: Bundle, texts: Sequence[str], folder: Path, base_model: str | None
) -> Floats:
    """Five logits a text, on the teacher's calibrated scale."""
    if teacher.manifest["kind"] != "bert":
        raise TonfallError(f"{teacher.id} cannot teach: give --teacher an accurate bundle.")
    read = word_reader(load_lexicon(teacher.folder), "cased")
    keys = [" ".join(read(text)) for text in texts]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{teacher.manifest['files']['adapter.safetensors'][:16]}.jsonl"
    known: dict[str, list[float]] = {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError):  # a line that an interruption cut off
            known |= json.loads(line)
    if missing := [key for key in dict.fromkeys(keys) if key not in known]:
        with needs_extra("accurate"):
            from models.bert_engine import load_bert
            from training.teacher import teacher_logits
        model = load_bert(teacher, base_model)
        model.merge()
        for start in range(0, len(missing), _POSTS_BETWEEN_SAVES):
            part = missing[start : start + _POSTS_BETWEEN_SAVES]
            logits = teacher_logits(model, [key.split(" ") for key in part], "teacher")
            scored = dict(zip(part, logits.astype(float).round(3).tolist(), strict=True))
            with path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps(scored))
            known |= scored
            report(f"teacher: {start + len(part)} of {len(missing)} posts scored")
    rule = teacher.manifest["decision"]
    scores = np.array([known[key] for key in keys]).reshape(-1, 5)
    return np.asarray(scores * rule["scale"] + rule["shift"], np.float32)
