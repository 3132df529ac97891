"""The worker's Prometheus metrics."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)

RECORDS = Counter("tonfall_records", "Input records answered", ["outcome"])
LABELS = Counter("tonfall_labels", "Events published", ["label", "category"])
DEAD_LETTERS = Counter("tonfall_dead_letters", "Dead letters published", ["cause"])
CACHE = Counter("tonfall_cache_lookups", "Embeddings used, by the tier that had them", ["tier"])
BATCH_SIZE = Histogram(
    "tonfall_batch_size", "Records in a batch", buckets=(1, 4, 16, 64, 256, 1024, 4096)
)
STAGE = Histogram("tonfall_stage_seconds", "A batch's time in a stage", ["stage"], buckets=_SECONDS)
LATENCY = Histogram(
    "tonfall_latency_seconds",
    "From the timestamp of a batch's oldest record to the acknowledgement of its events",
    buckets=_SECONDS,
)
LAG = Gauge("tonfall_lag", "Records waiting for an answer", multiprocess_mode="livesum")
READY = Gauge("tonfall_ready", "Processes that have joined the group", multiprocess_mode="livesum")
PROGRESS = Gauge(
    "tonfall_last_progress_timestamp_seconds",
    "When the slowest process last finished a batch or had nothing to do",
    multiprocess_mode="livemin",
)

for _outcome in ("event", "dead_letter", "skipped"):
    RECORDS.labels(_outcome)
