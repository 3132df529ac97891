"""`tonfall worker`: one process or several, behind one HTTP endpoint."""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from multiprocessing.connection import wait
from typing import NoReturn

from prometheus_client import REGISTRY, CollectorRegistry
from prometheus_client.multiprocess import MultiProcessCollector

from models import TonfallError, open_bundle
from worker.logs import logger
from worker.settings import Settings
from worker.stream.health import serve_health
from worker.stream.topics import ensure_topics

_CHILD_STOP_S = 9


def serve(settings: Settings) -> NoReturn:
    # Until the stream runs there is nothing to finish.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if settings.processes == 1:
        serve_health(settings, REGISTRY)
        _work(settings)
    # Find a bad model or broker here, so that it is reported once.
    open_bundle(settings.model)
    ensure_topics(settings, settings.topics)
    with tempfile.TemporaryDirectory(prefix="tonfall-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        registry = CollectorRegistry()
        MultiProcessCollector(registry, folder)  # type: ignore[no-untyped-call]
        serve_health(settings, registry)
        _supervise(settings)


def _work(settings: Settings) -> NoReturn:
    from worker.stream.app import run_worker

    status = 1
    try:
        run_worker(settings)
        status = 0
    except TonfallError as error:
        logger().error(str(error))
    except Exception as error:
        logger().error("crashed; a restart resumes at the last commit", exc_info=error)
    # A normal exit would wait for Faust's consumer thread, and for an abandoned batch.
    os._exit(status)


def _child(settings: Settings) -> None:
    def stop_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    _work(settings)


def _supervise(settings: Settings) -> NoReturn:
    """All end when one does, so that whatever restarts the service sees the fault."""
    spawn = multiprocessing.get_context("spawn")
    children = [spawn.Process(target=_child, args=(settings,)) for _ in range(settings.processes)]
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    try:
        for child in children:
            child.start()
        wait([child.sentinel for child in children])
        logger().error("a worker process ended; stopping the others")
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        running = [child for child in children if child.is_alive()]
        deadline = time.monotonic() + _CHILD_STOP_S
        for child in running:
            child.terminate()
        for child in running:
            child.join(max(0, deadline - time.monotonic()))
            child.kill()
