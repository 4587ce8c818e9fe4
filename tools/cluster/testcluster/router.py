"""Hadoop's Router, and the clients that talk to it."""

import json
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from . import hadoop_files, java
from .layout import SUB_CLUSTERS, Application
from .processes import ClusterError, Server, is_listening, run
from .releases import Release

FEDQ_MANAGER = "fedq.router.FedqPolicyManager"
HADOOP_MANAGER = "org.apache.hadoop.yarn.server.federation.policies.manager.{}PolicyManager"
USUAL_PARAMS = "http://127.0.0.1:8750"

_ROUTER = "org.apache.hadoop.yarn.server.router.Router"
_ADMIN = "org.apache.hadoop.yarn.client.cli.RouterCLI"


@dataclass(frozen=True)
class Submission:
    id: str
    seconds: float
    """How long the call took."""


class Client:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def greet(self) -> str:
        """Asks for an id and submits nothing. At a first call, the Router loads its policy."""
        return str(self._order({})["id"])

    def submit(
        self,
        application: Application,
        seconds: int = 0,
        name: str = "routed",
        labels: tuple[str | None, str | None] = (None, None),
    ) -> Submission:
        """Each container but the master's works for `seconds`.

        `labels` are the expressions of the submission and of its master's request, as a client sets them.
        """
        order = {"application": asdict(application) | {"managed": True}, "seconds": seconds, "name": name}
        return Submission(**self._order(order | {"label": labels[0], "masterLabel": labels[1]}))

    def _order(self, order: Mapping[str, object]) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps(order), file=self._process.stdin, flush=True)
        fate = json.loads(self._process.stdout.readline() or '{"error": "the client has ended"}')
        if "error" in fate:
            raise ClusterError(f"the submission failed: {fate['error']}")
        return fate


class Router:
    def __init__(self, cluster_folder: Path, zookeeper_port: int, release: Release) -> None:
        self.server = Server(cluster_folder / "router")
        self.port = zookeeper_port + 50
        """That of the web page. The next two are for clients and for administrators."""
        self._client_folder = cluster_folder / "client"
        self._zookeeper_port = zookeeper_port
        self._command = partial(java.command, release=release)

    def create_state_store(self) -> None:
        """Servers that start together on an empty store race to create it, and the losers exit."""
        self._configure(None)
        self.await_sub_clusters(0)

    def await_sub_clusters(self, count: int) -> None:
        run(*self._command(self.server.folder, 256, "fedq.cluster.AwaitSubClusters", count))

    def launch(self, params: str | None) -> None:
        """With fedq's jar and these params, or else with no jar and Hadoop's default policy."""
        self.server.kill()
        self._configure(params)
        jars = [] if params is None else [java.policy_jar()]
        self.server.log.unlink(missing_ok=True)
        self.server.start(self._command(self.server.folder, 384, _ROUTER, jars=jars))

    def await_start(self) -> None:
        self.server.wait_until(lambda: all(map(is_listening, range(self.port, self.port + 3))))

    def restart(self, params: str | None) -> None:
        self.launch(params)
        self.await_start()

    def admin_command(self, *arguments: object) -> list[str]:
        """What `yarn routeradmin` runs."""
        return self._command(self._client_folder, 256, _ADMIN, *arguments)

    def check_command(self) -> list[str]:
        return self.tool_command("Check")

    def tool_command(self, name: str, *arguments: object) -> list[str]:
        """What `yarn fedq.router.NAME` runs on the Router's machine."""
        main = f"fedq.router.{name}"
        return self._command(self.server.folder, 256, main, *arguments, jars=[java.policy_jar()])

    @contextmanager
    def client(self) -> Iterator[Client]:
        if not self.server.is_running():
            raise ClusterError("the Router is not running")
        command = self._command(self._client_folder, 256, "fedq.cluster.Submitter")
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as process:
            yield Client(process)

    def _configure(self, params: str | None) -> None:
        site = hadoop_files.router_site(self.port, self._zookeeper_port) | policy_site(params)
        # east knows every resource.
        layout = SUB_CLUSTERS["east"]
        hadoop_files.write_settings(self.server.folder, site, layout)
        hadoop_files.write_settings(self._client_folder, hadoop_files.client_site(self.port), layout)


def policy_site(params: str | None) -> hadoop_files.Properties:
    if params is None:
        return {}
    return {"yarn.federation.policy-manager": FEDQ_MANAGER, "yarn.federation.policy-manager-params": params}
