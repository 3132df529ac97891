"""`/healthz`, `/readyz` and `/metrics`, on a thread of their own so that no batch delays them."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import AF_INET, AF_INET6

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from models import TonfallError
from worker.settings import Settings


def serve_health(settings: Settings, registry: CollectorRegistry) -> None:
    def answer(path: str) -> tuple[int, bytes]:
        if path == "/metrics":
            return 200, generate_latest(registry)
        if path == "/readyz":
            ready = (registry.get_sample_value("tonfall_ready") or 0) >= settings.processes
            return (200, b"ready\n") if ready else (503, b"not in the group\n")
        if path == "/healthz":
            last = registry.get_sample_value("tonfall_last_progress_timestamp_seconds")
            stalled = last and time.time() - last > settings.stall_s
            return (503, b"no progress\n") if stalled else (200, b"ok\n")
        return 404, b"not found\n"

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            status, body = answer(path)
            self.send_response(status)
            self.send_header(
                "Content-Type", CONTENT_TYPE_LATEST if path == "/metrics" else "text/plain"
            )
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """Probes come every few seconds, and would drown the log."""

    class Server(ThreadingHTTPServer):
        address_family = AF_INET6 if ":" in settings.http_host else AF_INET

        def handle_error(self, *_: object) -> None:
            """A probe that hung up is no fault of the worker."""

    port = settings.port(6066)
    try:
        server = Server((settings.http_host, port), Handler)
    except OSError as error:
        raise TonfallError(
            f"Cannot listen on {settings.http_host}:{port} ({error.strerror}): "
            "set TONFALL_HTTP_PORT to a free port."
        ) from error
    threading.Thread(target=server.serve_forever, daemon=True).start()
