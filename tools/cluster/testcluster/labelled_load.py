"""A load on three labels of `east`, which settles alike on every release from 2.10 on.

The default partition has 200 GiB, and each label 40. `fast` is exclusive, `spare` lends its idle node, and no
queue knows of `cold`. Preemption is off, as it is by default. Every container has 4 GiB.
"""

from dataclasses import replace

from .cluster import Cluster
from .known_load import Job, await_grants, submit_in_turn
from .layout import LABEL, Application, Node, QueueSettings, amounts
from .options import Options
from .releases import Release

SHAREABLE = "spare"
UNUSED = "cold"


def _on(label: str, capacity: int, most: int = 100) -> dict[str, str]:
    prefix = f"accessible-node-labels.{label}"
    return {f"{prefix}.capacity": str(capacity), f"{prefix}.maximum-capacity": str(most)}


QUEUES: QueueSettings = {
    "root": _on(LABEL, 100) | _on(SHAREABLE, 100),
    "root.logs": {"capacity": "50", "user-limit-factor": "4", "accessible-node-labels": " "},
    "root.etl": {"capacity": "20", "accessible-node-labels": SHAREABLE} | _on(SHAREABLE, 25, most=25),
    "root.vision": {"capacity": "20", "accessible-node-labels": SHAREABLE} | _on(SHAREABLE, 75),
    "root.train": {"capacity": "10", "accessible-node-labels": LABEL, "default-node-label-expression": LABEL}
    | _on(LABEL, 100),
}


def _job(queue: str, granted: int, asked: int, label: str = "") -> Job:
    return Job("east", Application(f"root.{queue}", asked, amounts(4096, 1), label), granted)


def options(release: Release) -> Options:
    return Options(
        hadoop=release.version, resource_managers=["east-1"], idle=True, router=False, queues={"east": QUEUES}
    )


def borrow(cluster: Cluster) -> None:
    """Fills every partition but `cold`. On `spare`, logs has 5 containers and etl 5, twice its max."""
    # The default partition is full before there is a node to borrow, so each container has only one place.
    first = _job("logs", 50, 54)
    submit_in_turn(cluster, {"logs": first, "train": _job("train", 10, 12)})
    size = cluster.options.layout("east").nodes[0].size
    cluster.add_node("east", Node(size, UNUSED))
    cluster.add_node("east", Node(size, SHAREABLE, lends=True))
    await_grants(cluster, {"logs": replace(first, granted=54)})
    submit_in_turn(cluster, {"etl": _job("etl", 5, 5), "more-logs": _job("logs", 1, 3)})


def reclaim(cluster: Cluster) -> None:
    """After `borrow`, vision waits for 4 containers on `spare`."""
    submit_in_turn(cluster, {"vision": _job("vision", 0, 4, SHAREABLE)})
