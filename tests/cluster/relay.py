"""Stands between a real client and a real server, so that a test can step in at a chosen request."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

_REQUEST_HEADERS = ("Accept", "Authorization", "Content-Type", "If-None-Match")


class Relay:
    def __init__(self, url: str) -> None:
        self.admits: Callable[[], bool] = lambda: True
        """Is asked at each request. If it says no, the relay hangs up."""
        self.on_put: Callable[[bytes], bytes | None] = lambda body: body
        """Returns the body to pass on, or None to hang up."""
        self.on_reply: Callable[[str, bytes], bytes] = lambda _target, body: body
        """Returns the body to pass back."""
        self.stand_in: Callable[[str, str], tuple[int, bytes] | None] = lambda _method, _target: None
        """Returns a status and a body to answer with, in which case the server is not asked."""
        self.statuses: list[int] = []
        relay = self

        class Handler(BaseHTTPRequestHandler):
            def pass_on(self) -> None:
                body: bytes | None = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if not relay.admits():
                    return
                if reply := relay.stand_in(self.command, self.path):
                    self.reply(*reply)
                    return
                if self.command == "PUT" and (body := relay.on_put(body or b"")) is None:
                    return
                headers = {key: self.headers[key] for key in _REQUEST_HEADERS if key in self.headers}
                connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
                connection.request(self.command, self.path, body or None, headers)
                response = connection.getresponse()
                answer = relay.on_reply(self.path, response.read())
                connection.close()
                relay.statuses.append(response.status)
                self.reply(response.status, answer, response.getheader("ETag"))

            def reply(self, status: int, answer: bytes, tag: str | None = None) -> None:
                self.send_response_only(status)
                if tag:
                    self.send_header("ETag", tag)
                self.send_header("Content-Length", str(len(answer)))
                # A service that stops hangs up.
                with suppress(ConnectionError):
                    self.end_headers()
                    self.wfile.write(answer)

            do_GET = do_POST = do_PUT = pass_on  # noqa: N815

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def falsify(self, bean_name: str, values: dict[str, int]) -> None:
        def edit(target: str, body: bytes) -> bytes:
            if not target.startswith("/jmx"):
                return body
            reply = json.loads(body)
            for bean in reply["beans"]:
                if bean["name"].endswith(bean_name):
                    bean.update(values)
            return json.dumps(reply).encode()

        self.on_reply = edit

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
