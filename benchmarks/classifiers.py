"""The models alone, on one core, beside other classifiers."""

import time

from benchmarks.common import RUNS, per_cpu_second, summary
from benchmarks.peers import classifiers as peers
from models import Classifier
from models.scoring import confusion_matrix, official_f
from tests.support.services import Redis
from training import datasets
from worker.redis_store import RedisStore

BERT_POSTS = 100


def network(texts):
    """The floor: onnxruntime alone, on words that are already in the table."""
    classifier = Classifier("fast")
    runs = []
    for _ in range(RUNS):
        reading, _, cut = classifier._read(texts[:4000])
        began = time.process_time()
        for _ in range(10):
            classifier._engine.judge(reading.numbers, cut.start, cut.length)
        runs.append(10 * len(texts[:4000]) / (time.process_time() - began))
    return {"per_cpu_second": summary(runs)}


def bert(folder, texts):
    """Loading is not counted."""
    import torch

    torch.set_num_threads(1)
    pipeline, runs = peers.gbert_pipeline(), []
    with Redis(folder) as redis:
        accurate = Classifier("accurate", store=RedisStore(redis.url))
        for run in range(RUNS):
            posts = texts[run * BERT_POSTS : (run + 1) * BERT_POSTS]
            runs.append([per_cpu_second(label, posts) for label in (pipeline, accurate.classify)])
        warm = Classifier("accurate", store=RedisStore(redis.url))
        from_redis = per_cpu_second(warm.classify, texts[: RUNS * BERT_POSTS])
    return {
        "gbert-base pipeline": summary([run[0] for run in runs]),
        "accurate": summary([run[1] for run in runs]),
        "accurate / pipeline": summary([run[1] / run[0] for run in runs]),
        "accurate, all from Redis": summary([from_redis]),
    }


def linear(data, texts):
    """Subtask I alone is timed, with no reading or writing, which favours these peers."""
    train = datasets.germeval(data, datasets.TRAIN_2018, datasets.TEST_2018, datasets.TRAIN_2019)
    test = datasets.germeval(data, datasets.TEST)
    implicit = [
        datasets.germeval(data, n) for n in (datasets.TRAIN_IMPLICIT, datasets.TEST_IMPLICIT)
    ]
    tasks = {
        "I": ("offensive", train, test),
        "II": ("category", train, test),
        "III": ("implicit", *implicit),
    }
    results = {}
    for learn in (peers.tfidf, peers.fasttext_supervised):
        for task, (field, known, unseen) in tasks.items():
            label = learn([e.text for e in known], [str(getattr(e, field)) for e in known])
            truth = [str(getattr(example, field)) for example in unseen]
            matrix = confusion_matrix(truth, label([e.text for e in unseen]), sorted(set(truth)))
            results[f"{learn.__name__}: {task}"] = summary([100 * float(official_f(matrix))])
            if task == "I":
                speeds = [per_cpu_second(label, texts[:10_000]) for _ in range(RUNS)]
                results[f"{learn.__name__}: per_cpu_second"] = summary(speeds)
    return results
