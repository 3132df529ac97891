"""A Quix Streams application with the same model. A `BatchingSink` is how Quix batches."""

import orjson
from quixstreams import Application
from quixstreams.sinks import BatchingSink

from worker.settings import Settings

settings = Settings()
pipeline = settings.pipeline()
app = Application(
    settings.broker,
    consumer_group=settings.group,
    auto_offset_reset="earliest",
    commit_every=pipeline.classifier.batch_size,
    commit_interval=1,
    loglevel="WARNING",
)


class Labels(BatchingSink):
    def setup(self):
        self.producer = app.get_producer()

    def write(self, batch):
        items = list(batch)
        sources = [
            {"topic": batch.topic, "partition": batch.partition, "offset": i.offset} for i in items
        ]
        for events in pipeline.judge(pipeline.read([item.value for item in items]), sources):
            for event in events:
                self.producer.produce(settings.output_topic, orjson.dumps(event), event["id"])
        self.producer.flush()


if __name__ == "__main__":
    app.dataframe(app.topic(settings.input_topic, value_deserializer="bytes")).sink(Labels())
    app.run()
