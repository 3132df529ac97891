"""The worker with one fault built in: `python -m tests.support.faulty_worker FAULT [FILE]`."""

import sys
import time
from pathlib import Path

from worker.cli import main
from worker.stream import app, transport
from worker.stream.labeler import Labeler

COMMAND = [sys.executable, "-m", "tests.support.faulty_worker"]


def before_each_batch(action):
    answer = Labeler.answer
    Labeler.answer = lambda self, records: (action(records), answer(self, records))[1]


def raising():
    def action(records):
        if any(b"GIFT" in record.value for record in records):
            raise RuntimeError(records[-1].value)

    before_each_batch(action)


def holding(gate):
    """A batch with HALT in it makes the file `gate`, and waits until that is removed."""

    def action(records):
        if any(b"HALT" in record.value for record in records) and not Path(gate + ".once").exists():
            Path(gate + ".once").touch()
            Path(gate).touch()
            while Path(gate).exists():
                time.sleep(0.05)

    before_each_batch(action)


def never_committing():
    async def refuse(*_):
        return False

    transport._Thread.commit_ends = refuse
    before_each_batch(lambda _: time.sleep(0.1))


def committing_early():
    """Breaks the commit rule: a batch is committed before its answers are sent."""
    answer = app._Worker._answer

    async def too_early(self, batch):
        self._app.consumer._confirmed = batch
        await self._app.consumer.force_commit()
        await answer(self, batch)

    app._Worker._answer = too_early


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
    sys.argv[1:] = ["worker"]
    main()
