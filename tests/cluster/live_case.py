"""The cluster that the tests share, and ways to run fedq on it."""

import atexit
import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar
from unittest import mock

from first_state import federation, table
from running_service import FEDQ, PATIENCE_SECONDS
from testcluster.cluster import Cluster
from testcluster.options import Options
from testcluster.processes import ClusterError, require_free

CHANGEABLE = ("east", "west")
# In the first state nothing is to be gained. This `global` section gives `apply` something to move in both.
_ANALYTICS = [{"name": "etl", "guaranteed": "78%"}, {"name": "adhoc", "guaranteed": "22%"}]
MORE_FOR_ANALYTICS = {
    "queues": [
        {"name": "analytics", "guaranteed": "52%", "children": _ANALYTICS},
        {"name": "ml", "guaranteed": "36%"},
    ]
}


def start_cluster(options: Options) -> Cluster:
    """It is stopped when the tests end. Its logs stay behind if it does not start."""
    cluster = Cluster(Path(tempfile.mkdtemp(prefix="fedq-cluster-")))
    cluster.start(replace(options, port=free_ports()))
    atexit.register(shutil.rmtree, cluster.folder)
    atexit.register(cluster.stop)
    return cluster


def start_idle_cluster(case: type[unittest.TestCase], options: Options) -> Cluster:
    """One ResourceManager for each sub-cluster, without load or a Router, for the tests of one class."""
    lean = replace(options, resource_managers=["east-1", "west", "south"], idle=True, router=False)
    cluster = start_cluster(lean)
    case.addClassCleanup(cluster.stop)
    return cluster


def free_ports() -> int:
    for port in range(20000, 22000, 100):
        try:
            require_free(port)
        except ClusterError:
            continue
        return port
    raise ClusterError("ports 20000 to 22000 are taken")


@cache
def shared_cluster() -> Cluster:
    # A raised guarantee shows only where a rival's containers are taken away. The others do not preempt.
    return start_cluster(Options(router=False, preemption=["west"]))


def fedq(
    *arguments: object, given: str = "", environment: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [FEDQ, *map(str, arguments)],
        input=given,
        capture_output=True,
        text=True,
        env={**os.environ, **(environment or {})},
        timeout=PATIENCE_SECONDS,
    )


class ClusterCase(unittest.TestCase):
    """Ways to look at `cluster`, which a subclass starts."""

    maxDiff = None
    cluster: Cluster

    def rm_option(self, name: str) -> str:
        return next(option for option in self.cluster.fedq_arguments() if option.startswith(f"--rm={name}="))

    def output_of(self, *arguments: object, given: str = "") -> str:
        done = fedq(*arguments, given=given)
        self.assertEqual(done.returncode, 0, done.stderr + done.stdout)
        return done.stdout

    def solved(self, scenario: str, *options: str) -> Any:
        return json.loads(self.output_of("solve", "-", "--format=json", *options, given=scenario))

    def read(self, name: str, *options: str) -> Any:
        """The result for one sub-cluster by itself, where global values are the local ones."""
        return self.solved(self.output_of("snapshot", self.rm_option(name), *options))

    def configurations(self, names: Iterable[str] = CHANGEABLE) -> dict[str, dict[str, str]]:
        def read(name: str) -> Any:
            reply = self.cluster.request(name, "/ws/v1/cluster/scheduler-conf", "-HAccept: application/json")
            return json.loads(reply)["property"]

        return {name: {entry["name"]: entry["value"] for entry in read(name)} for name in names}

    def scratch_folder(self) -> Path:
        folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, folder)
        return folder

    def eventually(self, observe: Callable[[], object], expected: object) -> None:
        """A scheduler takes a moment to place containers, and its metrics another to show them."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (found := observe()) != expected and time.monotonic() < deadline:
            time.sleep(0.3)
        self.assertEqual(found, expected)


class LiveCase(ClusterCase):
    """Each test finds the shared cluster in its first state, and fails unless it leaves it so."""

    _spoiled: ClassVar[bool] = False

    def run(self, result: unittest.TestResult | None = None) -> unittest.TestResult | None:
        result = self.defaultTestResult() if result is None else result
        faults = len(result.errors + result.failures)
        super().run(result)
        LiveCase._spoiled = len(result.errors + result.failures) > faults
        return result

    def setUp(self) -> None:
        self.cluster = shared_cluster()
        if LiveCase._spoiled:
            # There is no telling what a failed test has left behind.
            self.cluster.stop()
            self.cluster.start(self.cluster.options)
        # What one test's load has needed must not steer the next test.
        self.enterContext(mock.patch.dict(os.environ, XDG_STATE_HOME=str(self.scratch_folder())))
        self._await_first_state()
        self.addCleanup(self._await_first_state)

    def _await_first_state(self) -> None:
        def state() -> object:
            done = fedq("snapshot", *self.cluster.fedq_arguments())
            return table(self.solved(done.stdout)) if done.returncode == 0 else done.stderr

        self.eventually(state, federation())
