"""A test with a scenario file of its own, and ways to serve it."""

import json
import os
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any
from unittest.mock import patch

from checked_service import CheckedService
from running_service import FEDQ, PATIENCE_SECONDS, PROJECT, Reply, replace_file, wait_for

THREE_REGIONS = PROJECT / "scenarios/three-regions.json"
RECORDINGS = PROJECT / "tests/io/recordings"
GET_ROUTES = ("/v1/allocation", "/v1/overview", "/v1/queues/ml", "/v1/weights", "/v1/scenario")


def run(*command: object, given: str = "") -> subprocess.CompletedProcess[str]:
    words = list(map(str, command))
    return subprocess.run(words, input=given, capture_output=True, encoding="utf-8", timeout=PATIENCE_SECONDS)


def one_site(pending: dict[str, int], site: str = "main", resource: str = "vcores") -> dict[str, Any]:
    """It has 100, of which each queue is guaranteed 10."""
    queues = [
        {"name": name, "guaranteed": "10%", "pending": {resource: amount}} for name, amount in pending.items()
    ]
    return {"subClusters": [{"id": site, "capacity": {resource: 100}, "queues": queues}]}


class ServiceCase(unittest.TestCase):
    maxDiff = 4000

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(patch.dict(os.environ, XDG_STATE_HOME=str(self.folder / "state-home")))
        self.file = self.folder / "fleet.json"
        self.file.write_bytes(THREE_REGIONS.read_bytes())

    def start(self, *arguments: object, token: str = "") -> CheckedService:
        """The test fails unless the service outlives it and then stops cleanly."""
        service = CheckedService(*arguments, token=token)
        self.addCleanup(service.stop)
        return service

    def serve(self, *options: object, token: str = "") -> CheckedService:
        if token:
            (self.folder / "token").write_text(token + "\n")
            options = (*options, "--token-file", self.folder / "token")
        service = self.start("--scenario", self.file, "--interval=20ms", *options, token=token)
        service.await_ready()
        return service

    def refusing_url(self) -> str:
        """Bound but not listening, so that it refuses connections and nobody else can take the port."""
        silent = self.enterContext(socket.socket())
        silent.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{silent.getsockname()[1]}"

    def write(self, scenario: object) -> None:
        replace_file(self.file, json.dumps(scenario))

    def change(self, service: CheckedService, scenario: object) -> None:
        self.write(scenario)
        expected = self.command("solve", self.file)
        wait_for("the new solution", lambda: service.get("/v1/allocation") == expected)

    def command(self, *arguments: object, given: str = "") -> Any:
        done = run(FEDQ, *arguments, "--format=json", given=given)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def assert_refused(self, reply: Reply, status: int, cause: str) -> None:
        self.assertEqual(reply.status, status, reply.body[:500])
        self.assertIn(cause, reply.json()["error"])

    def assert_does_not_start(self, cause: str, *arguments: object, code: int = 2) -> str:
        done = run(FEDQ, "serve", *arguments)
        self.assertEqual(done.returncode, code, done.stderr)
        self.assertIn(cause, done.stderr)
        self.assertNotIn("listening", done.stderr)
        return done.stderr
