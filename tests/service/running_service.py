"""Starts `fedq serve` on a free loopback port, calls it and stops it. It needs only the standard library."""

import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, TypeVar

PROJECT = Path(__file__).resolve().parents[2]
FEDQ = os.environ.get("FEDQ_PROGRAM", str(PROJECT / "build" / "fedq"))
PATIENCE_SECONDS = 90

# No fedq that a test starts may keep its state in the real home folder.
_STATE_HOME = tempfile.TemporaryDirectory(prefix="fedq-state-")
os.environ["XDG_STATE_HOME"] = _STATE_HOME.name

T = TypeVar("T")


def wait_for(what: str, condition: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.02)
    return outcome


def replace_file(path: Path, text: str) -> None:
    """In one step, so that the service never reads half of it."""
    draft = path.with_name(path.name + ".new")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Message
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class RunningService:
    """It listens once it is made. `stop` fails unless it was still running, and then exits with 0."""

    def __init__(self, *arguments: object, token: str = "", port: int = 0, host: str = "127.0.0.1") -> None:
        self.token = token
        """Sent with each request, unless it is empty."""
        self.log: list[str] = []
        self.host = host
        in_url = f"[{host}]" if ":" in host else host
        self.process = subprocess.Popen(
            [FEDQ, "serve", f"--listen={in_url}:{port}", *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self._reader = threading.Thread(target=self._collect_log, daemon=True)
        self._reader.start()
        try:
            self.port = int(self.await_log(rf"listening on http://{re.escape(in_url)}:(\d+)")[1])
        except BaseException:
            self.process.kill()
            self.process.wait()
            raise
        self.url = f"http://{in_url}:{self.port}"

    def await_log(self, pattern: str) -> re.Match[str]:
        wait_for(pattern, lambda: not self._reader.is_alive() or re.search(pattern, "".join(self.log)))
        if not (found := re.search(pattern, "".join(self.log))):
            raise AssertionError(f"the service has ended:\n{''.join(self.log)}")
        return found

    def await_ready(self) -> None:
        wait_for("a first solution", lambda: self.request("GET", "/readyz").status == 200)

    def connect(self) -> socket.socket:
        return socket.create_connection((self.host, self.port), PATIENCE_SECONDS)

    def request(
        self,
        method: str,
        target: str,
        body: bytes | Iterable[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """A body in pieces is sent in chunks."""
        credentials = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        connection = HTTPConnection(self.host, self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, target, body, {**credentials, **(headers or {})})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, target: str) -> Any:
        """The JSON of a reply that must be a 200."""
        reply = self.request("GET", target)
        if reply.status != 200:
            raise AssertionError(f"{target} gave {reply.status}: {reply.body!r}")
        return reply.json()

    def reload(self) -> None:
        self.process.send_signal(signal.SIGHUP)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        if self.process.returncode is not None:
            return
        had_ended = self.process.poll() is not None
        self.process.send_signal(how)
        try:
            self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
            self._reader.join()
        if had_ended or self.process.returncode != 0:
            when = "by itself " if had_ended else ""
            raise AssertionError(f"it ended {when}with {self.process.returncode}:\n{''.join(self.log)}")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self._reader.join()

    def _collect_log(self) -> None:
        assert self.process.stderr
        with self.process.stderr as lines:
            for line in lines:
                self.log.append(line)
