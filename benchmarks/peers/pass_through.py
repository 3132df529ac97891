"""The worker with nothing to do but copy records: the floor that Kafka sets."""

import sys

from worker.cli import main
from worker.stream.labeler import Answers, Labeler


def copy(self, records):
    answers = Answers()
    for record in records:
        parcel = answers.parcels.setdefault((self._output, record.partition), [])
        parcel.append((record.key, record.value, record.headers))
    return answers


if __name__ == "__main__":
    Labeler.answer = copy
    sys.argv[1:] = ["worker"]
    main()
