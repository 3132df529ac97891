"""An idiomatic Faust agent with the same model: `take`, and one `send` a message."""

import sys
import tempfile

import faust
import orjson

from worker.pipeline import source_of
from worker.settings import Settings

settings = Settings()
pipeline = settings.pipeline()
app = faust.App(
    settings.group,
    broker=f"kafka://{settings.broker}",
    datadir=tempfile.mkdtemp(),
    web_enabled=False,
    topic_allow_declare=False,
    topic_disable_leader=True,
    key_serializer="raw",
    value_serializer="raw",
    producer_linger=0.01,
    producer_max_batch_size=500_000,
    broker_commit_interval=1,
)
labeled = app.topic(settings.output_topic)


@app.agent(app.topic(settings.input_topic))
async def label(stream):
    async for batch in stream.take_events(1000, within=0.1):
        posts = pipeline.read([event.value for event in batch])
        for events in pipeline.judge(posts, [source_of(event.message) for event in batch]):
            for event in events:
                await labeled.send(key=event["id"].encode(), value=orjson.dumps(event))


if __name__ == "__main__":
    sys.argv[1:] = ["worker"]
    app.main()
