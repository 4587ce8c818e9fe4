"""Answers on loopback with the recorded replies of a real ResourceManager, until it is told to fail."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from running_service import PROJECT

RECORDINGS = PROJECT / "tests" / "io" / "recordings"
FILES = {
    "/cluster/info": "cluster-info.json",
    "/cluster/scheduler": "scheduler.json",
    "QueueMetrics": "queue-beans.json",
    "ClusterMetrics": "health-beans.json",
    "EventTypeMetrics": "event-beans.json",
}
# Hadoop's words for a store that is a file. Any other 400 leaves open whether there is a baseline.
NOT_MUTABLE = b"Configuration Version only supported by MutableConfScheduler."


def recorded_reply(recording: str, target: str) -> bytes | None:
    if "scheduler-conf" in target:
        return None
    for mark, name in FILES.items():
        if mark in target and (file := RECORDINGS / recording / name).exists():
            return file.read_bytes()
    return b'{"beans":[]}' if target.startswith("/jmx") else None


class ReplayedRm:
    def __init__(self, recording: str) -> None:
        self.fails = False
        rm = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                body = None if rm.fails else recorded_reply(recording, self.path)
                # A service that stops or reloads hangs up.
                with suppress(ConnectionError):
                    self.send_response_only(200 if body else 500 if rm.fails else 400)
                    body = body or (NOT_MUTABLE if "scheduler-conf" in self.path and not rm.fails else b"")
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    self.wfile.write(body)

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
