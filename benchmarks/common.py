"""Posts to measure with, and the arithmetic of a measurement."""

import os
import random
import subprocess
import time
from statistics import median
from typing import NamedTuple

import orjson

from tests.support.stream import TONFALL, environment
from training.datasets import read_corpus
from worker.posts.files import PostFile
from worker.posts.post import LONGEST_TEXT

RUNS = 3


def load_texts(path):
    """Distinct posts in a fixed random order, from Parquet or any file that `classify` reads."""
    if path.suffix == ".parquet":
        texts = read_corpus(path)
    else:
        from worker.pipeline import posts_in

        file = PostFile(path)
        found = (posts_in(row.value, file.fields) for row in file)
        texts = [post.text for posts in found if isinstance(posts, list) for post in posts]
    texts = [text for text in dict.fromkeys(texts) if len(text) <= LONGEST_TEXT]
    random.Random(0).shuffle(texts)
    return texts


def record(number, text):
    return orjson.dumps({"id": str(number), "text": text, "created_at": "2026-05-01T12:00:00Z"})


def write_lines(path, texts):
    path.write_bytes(b"".join(record(number, text) + b"\n" for number, text in enumerate(texts)))
    return path


def summary(values):
    return {"median": median(values), "low": min(values), "high": max(values)}


def per_cpu_second(label, texts):
    began = time.process_time()
    assert len(label(texts)) == len(texts)
    return len(texts) / (time.process_time() - began)


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    lines: int


def command(*arguments, **settings):
    """Run `tonfall`, from start to exit."""
    import psutil

    began, lines, peak = time.monotonic(), 0, 0
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "stdin": subprocess.DEVNULL}
    process = subprocess.Popen(
        [*TONFALL, *map(str, arguments)], env=environment(**settings), **pipes
    )
    watched = psutil.Process(process.pid)
    while chunk := process.stdout.read(1 << 20):
        lines += chunk.count(b"\n")
        peak = max(peak, watched.memory_info().rss)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - began, peak / 1e6, lines)
