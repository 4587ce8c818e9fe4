"""Records what each release of Hadoop replies under the known load, for the tests of fedq's readers."""

import argparse
import json
import re
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from . import known_load, labelled_load
from .cluster import Cluster
from .hadoop_files import CLOSED_JMX
from .options import Options
from .processes import ClusterError
from .releases import DEFAULT, RELEASES, release_of

_RECORDINGS = Path(__file__).resolve().parents[3] / "tests" / "io" / "recordings"
_CLOSED = "closed-jmx"
_LABELS = "labels-"
# These fields take a third of a queue tree.
_SAME_IN_EVERY_AMOUNT = r'"attributes":\{\},|"maximumAllocation":9223372036854775807,|"minimumAllocation":0,'
_REST = {
    "cluster-info.json": "/ws/v1/cluster/info",
    "cluster-metrics.json": "/ws/v1/cluster/metrics",
    "nodes.json": "/ws/v1/cluster/nodes",
    "scheduler.json": "/ws/v1/cluster/scheduler",
}
_BEANS = {
    "queue-beans.json": "QueueMetrics,*",
    "partition-beans.json": "PartitionQueueMetrics,*",
    "health-beans.json": "ClusterMetrics",
}


def _tidy(reply: str) -> str:
    """Works on the text, since old replies repeat keys and a parser would drop them."""
    reply = re.sub(r'("tag\.Hostname" : )"[^"]*"', r'\1"localhost"', reply)
    reply = re.sub(r"\n\s*", "", reply).replace('" : ', '":')
    reply = re.sub(_SAME_IN_EVERY_AMOUNT, "", reply)
    return re.sub(r'(\{"name":"Hadoop:)', r"\n\1", reply) + "\n"


def _fair_settings(cluster: Cluster, name: str) -> str:
    """Of /conf, the part that names no path and no host."""
    everything = json.loads(cluster.request(name, "/conf?format=json", "-HAccept: application/json"))
    kept = [
        {"key": one["key"], "value": one["value"]}
        for one in everything["properties"]
        if one["key"].startswith("yarn.scheduler.fair.") and not one["key"].endswith(".file")
    ]
    return json.dumps({"properties": kept})


def _save(cluster: Cluster, name: str, folder: Path) -> None:
    is_open = cluster.options.properties != CLOSED_JMX
    beans = {file: f"/jmx?qry=Hadoop:service=ResourceManager,name={bean}" for file, bean in _BEANS.items()}
    targets = _REST | beans if is_open else _REST
    replies = {file: cluster.request(name, target) for file, target in targets.items()}
    if is_open and cluster.options.layout(name).fair:
        replies["settings.json"] = _fair_settings(cluster, name)
    folder.mkdir(parents=True)
    for file, reply in replies.items():
        if json.loads(reply) != {"beans": []}:
            (folder / file).write_text(_tidy(reply))


def _record_loads(cluster: Cluster, folder: Path) -> None:
    known_load.submit(cluster)
    _save(cluster, "east", folder / "capacity")
    _save(cluster, "south", folder / "fair")
    release = cluster.options.release
    # These show where older releases differ.
    if release.series in ("2.7", "2.10", "3.1"):
        known_load.fill(cluster)
        _save(cluster, "east", folder / "capacity-full")
        if release.can_lend_labels:
            known_load.lend(cluster)
            _save(cluster, "east", folder / "capacity-lending")


def _record_labels(cluster: Cluster, folder: Path) -> None:
    labelled_load.borrow(cluster)
    time.sleep(1 + 2 * cluster.options.metrics_period)
    _save(cluster, "east", folder)
    labels = cluster.request("east", "/ws/v1/cluster/get-node-labels", "-HAccept: application/json")
    (folder / "node-labels.json").write_text(_tidy(labels))


def _record(name: str, port: int) -> None:
    is_closed, is_of_labels = name == _CLOSED, name.startswith(_LABELS)
    release = DEFAULT if is_closed else release_of(name.removeprefix(_LABELS))
    usual = (labelled_load if is_of_labels else known_load).options(release)
    options = replace(usual, port=port, properties=CLOSED_JMX if is_closed else {})
    # Its logs stay behind if it fails.
    cluster = Cluster(Path(tempfile.mkdtemp(prefix="fedq-cluster-")))
    cluster.start(options)
    try:
        (_record_labels if is_of_labels else _record_loads)(cluster, cluster.folder / "replies")
    except ClusterError as error:
        raise ClusterError(f"{error}; see the logs in {cluster.folder}") from None
    finally:
        cluster.stop()
    folder = _RECORDINGS / (
        _CLOSED if is_closed else f"{_LABELS if is_of_labels else 'hadoop-'}{release.version}"
    )
    shutil.rmtree(folder, ignore_errors=True)
    shutil.move(cluster.folder / "replies", folder)
    shutil.rmtree(cluster.folder)
    print(folder)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/cluster/record", description=__doc__)
    labelled = [_LABELS + name for name, release in RELEASES.items() if release.can_lend_labels]
    names = [*RELEASES, *labelled, _CLOSED]
    about = f"{', '.join(names)} (default: all)"
    parser.add_argument("names", nargs="*", default=names, metavar="VERSION", help=about)
    parser.add_argument("--port", type=int, default=Options.port, help="the first of 100")
    given = parser.parse_args()
    try:
        for name in given.names:
            _record(name, given.port)
    except ClusterError as error:
        sys.exit(f"error: {error}")
