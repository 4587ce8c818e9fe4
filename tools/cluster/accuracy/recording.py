"""Lets a real ResourceManager settle on each configuration, and saves its replies and what it granted."""

import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from xml.etree import ElementTree

from testcluster import hadoop_files, java
from testcluster.layout import SubCluster
from testcluster.processes import ClusterError, require_free
from testcluster.server_folders import write_json

from .configurations import Configuration
from .saved import PENDING, SETTLED, Leaf, write_leaves

_HEAP_MB = 1024
_PATIENCE_SECONDS = 120
_REPLIES = {
    "scheduler.json": "/ws/v1/cluster/scheduler",
    "metrics.json": "/ws/v1/cluster/metrics",
    "info.json": "/ws/v1/cluster/info",
}
_BEANS = "/jmx?qry=Hadoop:service=ResourceManager,*"


class Recorder:
    def __init__(self, process: "subprocess.Popen[str]", folder: Path, port: int) -> None:
        self._process = process
        self._folder = folder
        self._port = port

    def record(self, configuration: Configuration, target: Path) -> None:
        with self.settled(configuration, target):
            pass

    @contextmanager
    def settled(self, configuration: Configuration, target: Path) -> Iterator[str]:
        """Like `record`, with a pause in which the settled ResourceManager answers at the given URL."""
        target.mkdir(parents=True)
        for file in self._configure(configuration):
            shutil.copy(file, target)
        first = self._order("start")
        settled = self._order("settle")
        self._save_replies(target / SETTLED, configuration, settled)
        yield f"http://127.0.0.1:{self._port}"
        emptied = self._order("empty")
        if any(emptied.values()):
            raise ClusterError("containers were granted without a node's heartbeat")
        self._save_replies(target / PENDING, configuration, emptied)
        afresh = self._order("fill")
        leaves = []
        for path, size in configuration.containers.items():
            own = {name: one for name, one in configuration.applications.items() if one.queue == path}
            wanted = sum(one.containers for one in own.values())
            held = (sum(counts[name] for name in own) for counts in (first, settled, afresh))
            leaves.append(Leaf(path, size, wanted, *held))
        write_leaves(target, leaves)

    def _configure(self, configuration: Configuration) -> list[Path]:
        """Returns the files that tell this configuration from the others."""
        site = hadoop_files.yarn_site("trial", {"rm": self._port}, "rm", self._port)
        # Nodes are silent while replies are saved, so they need Hadoop's own patience.
        del site["yarn.nm.liveness-monitor.expiry-interval-ms"]
        scheduler, calculator = configuration.kind.split(", ")
        if scheduler == "fair":
            queues = self._folder / "allocations.xml"
            site |= hadoop_files.fair_site(queues, preempts=False)
            hadoop_files.write_allocations(queues, configuration.queues, preempts=False)
            _set_default_policy(queues, calculator)
        else:
            queues = self._folder / "capacity-scheduler.xml"
            properties = hadoop_files.capacity_scheduler(configuration.queues)
            if calculator == "default":
                del properties["yarn.scheduler.capacity.resource-calculator"]
            hadoop_files.write_properties(queues, properties)
        hadoop_files.write_properties(self._folder / "yarn-site.xml", site)
        fleet = SubCluster(("rm",), configuration.nodes, configuration.queues, configuration.applications)
        write_json(self._folder / "fleet.json", fleet.fleet(idle=False))
        return [queues, self._folder / "fleet.json"]

    def _order(self, order: str) -> dict[str, int]:
        assert self._process.stdin and self._process.stdout
        print(order, file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        if not answer:
            log = (self._folder / "log").read_text()
            raise ClusterError(f"the ResourceManager has stopped. Its log ends:\n{log[-5000:]}")
        containers: dict[str, int] = json.loads(answer)
        return containers

    def _save_replies(self, target: Path, configuration: Configuration, held: dict[str, int]) -> None:
        """Each bean of /jmx has a cache of its own, so it is asked until all show what is `held`."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not _is_current(beans := self._get(_BEANS), configuration, held):
            if time.monotonic() > deadline:
                raise ClusterError("/jmx does not show the containers that the scheduler has granted")
            time.sleep(0.02)
        target.mkdir()
        (target / "jmx.json").write_bytes(beans)
        for name, path in _REPLIES.items():
            (target / name).write_bytes(self._get(path))

    def _get(self, path: str) -> bytes:
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=_PATIENCE_SECONDS)) as connection:
            connection.request("GET", path, headers={"Accept": "application/json"})
            reply = connection.getresponse()
            if reply.status != 200:
                raise ClusterError(f"{path} answered {reply.status}")
            return reply.read()


def _is_current(beans: bytes, configuration: Configuration, held: dict[str, int]) -> bool:
    def held_in(path: str) -> int:
        applications = configuration.applications.items()
        return sum(held[name] for name, one in applications if f"{one.queue}.".startswith(f"{path}."))

    return all(
        bean["AllocatedContainers"] == held_in(bean["tag.Queue"])
        for bean in json.loads(beans)["beans"]
        if ",name=QueueMetrics," in bean["name"] and "tag.User" not in bean
    )


def _set_default_policy(allocations: Path, policy: str) -> None:
    tree = ElementTree.parse(allocations)
    for element in tree.iter("defaultQueueSchedulingPolicy"):
        element.text = policy
    tree.write(allocations, encoding="utf-8")


@contextmanager
def recorder(port: int) -> Iterator[Recorder]:
    """The ResourceManagers listen on loopback, on `port` and the next four."""
    for offset in range(5):
        require_free(port + offset)
    java.build()
    with tempfile.TemporaryDirectory(prefix="fedq-trials-") as name, Path(name, "log").open("w") as log:
        folder = Path(name)
        (folder / "log4j.properties").write_text(hadoop_files.LOG_SETTINGS)
        # /jmx would answer from its cache for 10 s.
        (folder / "hadoop-metrics2.properties").write_text("*.periodMillis=20\n")
        command = java.command(folder, _HEAP_MB, "fedq.cluster.Trials")
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=log, text=True) as process:
            try:
                yield Recorder(process, folder, port)
            finally:
                process.kill()
