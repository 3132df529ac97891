"""A link to a local port that delivers what the server says in bursts, as a busy network does."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


@contextmanager
def slow_link(port):
    """Yields the address to use. A last answer and the hang-up after it arrive together."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as server:
                held = b""
                while True:
                    ready = select.select([self.request, server], [], [], 0.15)[0]
                    data = ready[0].recv(65536) if ready else None
                    if data and ready[0] is server:
                        held += data
                    elif data:
                        server.sendall(data)
                    else:
                        self.request.sendall(held)
                        held = b""
                        if ready:
                            return

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as link:
        link.daemon_threads = True
        threading.Thread(target=link.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{link.server_address[1]}"
        finally:
            link.shutdown()
