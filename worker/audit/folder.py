"""An audit's folder while it is being written: growing files, and a checkpoint to resume from."""

import fcntl
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from models import TonfallError
from worker.audit.manifest import EVENTS, MANIFEST, REJECTED, REPORT, SHEET, write_atomically

CHECKPOINT = "unfinished.json"


class Folder:
    def __init__(self, path: Path, state: dict[str, Any], files: dict[str, IO[bytes]]) -> None:
        self.path, self.state, self.files = path, state, files

    def checkpoint(self) -> None:
        """The files reach the disk first, so the checkpoint never claims more than they hold."""
        for name, file in self.files.items():
            file.flush()
            os.fsync(file.fileno())
            self.state["sizes"][name] = file.tell()
        write_atomically(self.path / CHECKPOINT, self.state)

    def finish(self, manifest: dict[str, Any]) -> None:
        write_atomically(self.path / MANIFEST, manifest)
        (self.path / CHECKPOINT).unlink()


@contextmanager
def open_folder(path: Path, request: dict[str, Any], names: Sequence[str]) -> Iterator[Folder]:
    """Cut the files back to the last checkpoint, or start afresh if there is none to keep."""
    path.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        lock = os.open(path, os.O_RDONLY)
        stack.callback(os.close, lock)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise TonfallError(f"Another replay is writing to {path}.") from error
        state = _state(path, request)
        write_atomically(path / CHECKPOINT, state)
        files = {name: stack.enter_context((path / name).open("ab")) for name in names}
        for name, file in files.items():
            size = state["sizes"].get(name, 0)
            if file.tell() < size:
                raise TonfallError(f"{path / name} has lost lines: delete {path} and start again.")
            file.truncate(size)
            file.seek(size)
        yield Folder(path, state, dict(files))


def _state(path: Path, request: dict[str, Any]) -> dict[str, Any]:
    if (path / MANIFEST).exists():
        raise TonfallError(
            f"{path} holds a finished audit, which is never overwritten: change --out."
        )
    if (path / CHECKPOINT).exists():
        state: dict[str, Any] = json.loads((path / CHECKPOINT).read_bytes())
        if state["request"] == request:
            return state
        if state["done"]:
            raise TonfallError(
                f"{path} holds an unfinished audit of another input, model or options: repeat "
                "that command, or delete the folder."
            )
        for name in (EVENTS, REJECTED, SHEET, REPORT):
            (path / name).unlink(missing_ok=True)
    elif any(entry.suffix != ".draft" for entry in path.iterdir()):
        raise TonfallError(f"{path} is not empty: give --out a new folder.")
    return {"request": request, "sizes": {}, "done": 0, "last": None, "summary": None}
