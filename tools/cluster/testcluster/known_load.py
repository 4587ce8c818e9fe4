"""A load that meets the schedulers' own limits, and that settles alike on every release.

`east` runs the Capacity Scheduler on 200 GiB and a labelled node of 40 GiB. `south` runs the Fair Scheduler
on 100 GiB. The containers that each application gets follow from the settings, by the sums beside it.
"""

import time
from dataclasses import dataclass, replace

from .cluster import Cluster
from .layout import GPU, LABEL, Amounts, Application, Node, QueueSettings, amounts
from .options import Options
from .processes import ClusterError, wait_for
from .releases import Release

_ON_LABEL = f"accessible-node-labels.{LABEL}.capacity"
_BY_PRIORITY = {"ordering-policy": "priority-utilization"}

CAPACITY_QUEUES: QueueSettings = {
    "root": {_ON_LABEL: "100"},
    "root.prod": {"capacity": "50", "accessible-node-labels": LABEL, _ON_LABEL: "100"} | _BY_PRIORITY,
    "root.prod.etl": {"capacity": "60", "priority": "2", _ON_LABEL: "75"},
    "root.prod.train": {"capacity": "40", "priority": "1", "user-limit-factor": "1.5", _ON_LABEL: "25"},
    "root.adhoc": {
        "capacity": "30",
        "maximum-capacity": "40",
        "user-limit-factor": "0.5",
        "disable_preemption": "true",
        # It counts for nothing, since root does not order its children by priority.
        "priority": "5",
    },
    "root.masters": {"capacity": "10", "maximum-capacity": "10"},
    "root.few": {"capacity": "5", "maximum-applications": "1"},
    "root.closed": {"capacity": "5", "state": "STOPPED"},
}
# Left unsaid, a queue has its parent's labels, and root has them all.
for _path in ("root.adhoc", "root.masters", "root.few", "root.closed"):
    CAPACITY_QUEUES[_path]["accessible-node-labels"] = " "

FAIR_QUEUES: QueueSettings = {
    "root": {},
    "root.prod": {"weight": "5"},
    "root.prod.etl": {"weight": "1", "minResources": "30720 mb, 30 vcores"},
    "root.prod.train": {"weight": "3"},
    "root.adhoc": {"weight": "2", "maxResources": "30720 mb, 30 vcores", "allowPreemptionFrom": "false"},
    "root.masters": {"weight": "2"},
    "root.few": {"weight": "1", "maxRunningApps": "1"},
    "root.idle": {"weight": "10"},
}


@dataclass(frozen=True)
class Job:
    sub_cluster: str
    application: Application
    granted: int
    """How many of its containers it gets."""


def _job(name: str, queue: str, user: str, granted: int, asked: int, size: Amounts, label: str = "") -> Job:
    # Only a master in a container meets an AM limit, or waits at a limit of running applications.
    managed = queue in ("masters", "few")
    return Job(name, Application(f"root.{queue}", asked, size, label, managed, user=user), granted)


# In the order of submission. A user of the Capacity Scheduler gets containers until it is above its limit.
_JOBS = [
    # The limit is 1 x 60 GiB.
    _job("east", "prod.etl", "ada", 16, 30, amounts(4096, 1)),
    _job("east", "prod.train", "ada", 4, 4, amounts(2048, 1, gpus=1)),
    _job("east", "prod.train", "bob", 3, 3, amounts(2048, 2)),
    _job("east", "prod.train", "cy", 3, 3, amounts(2048, 2), LABEL),
    # The limit is 0.5 x 60 GiB.
    _job("east", "adhoc", "ada", 8, 12, amounts(4096, 1)),
    _job("east", "adhoc", "bob", 2, 2, amounts(4096, 1)),
    # Masters may take 10% of 20 GiB, but the first always starts.
    _job("east", "masters", "ada", 2, 2, amounts(6144, 1)),
    _job("east", "masters", "bob", 0, 1, amounts(6144, 1)),
    _job("east", "few", "cy", 1, 1, amounts(1024, 1)),
    _job("south", "prod.etl", "ada", 10, 10, amounts(2048, 1, gpus=1)),
    # The max is 30 GiB.
    _job("south", "adhoc", "bob", 15, 20, amounts(2048, 1)),
    _job("south", "few", "ada", 1, 1, amounts(2048, 1)),
    _job("south", "few", "bob", 0, 1, amounts(2048, 1)),
    # Masters may take half of a fair share of 100 GiB x 2 / (5 + 2 + 2 + 1).
    _job("south", "masters", "ada", 1, 1, amounts(6144, 1)),
    _job("south", "masters", "bob", 0, 1, amounts(6144, 1)),
    # 100 - 20 - 30 - 2 - 6 GiB are left.
    _job("south", "prod.train", "cy", 21, 40, amounts(2048, 2)),
]
# They fill the default partition, each within its limit of 1.5 x 40 GiB. The last lacks 6 containers.
FILLING_JOBS = [
    _job("east", "prod.train", user, granted, 14, amounts(4096, 1))
    for user, granted in (("ada", 14), ("bob", 14), ("cy", 14), ("dee", 8))
]
LENDING_LABEL = "spare"


def jobs(release: Release) -> list[Job]:
    def on_2_7(job: Job) -> Job:
        # It has no GPUs, and its Fair Scheduler lets a queue pass its max by one container.
        more = {"root.adhoc": 1, "root.prod.train": -1} if job.sub_cluster == "south" else {}
        size = {name: amount for name, amount in job.application.size.items() if name != GPU}
        granted = job.granted + more.get(job.application.queue, 0)
        return replace(job, application=replace(job.application, size=size), granted=granted)

    return [*map(on_2_7, _JOBS)] if release.series == "2.7" else _JOBS


def options(release: Release) -> Options:
    return Options(
        hadoop=release.version,
        resource_managers=["east-1", "south"],
        idle=True,
        router=False,
        queues={"east": CAPACITY_QUEUES},
        fair_queues=FAIR_QUEUES,
        # Its queues then report whether they may be preempted. Nobody is starved, so nothing is taken.
        preemption=["east"],
    )


def submit(cluster: Cluster) -> None:
    """Like the next two, it returns when every application holds what it should and the metrics show it."""
    _submit(cluster, _named("job", jobs(cluster.options.release)))


def fill(cluster: Cluster) -> None:
    """Replaces the load of east with one that leaves no memory in its default partition."""
    for name in cluster.fleet("east")["applications"]:
        cluster.remove_load("east", name)
    _submit(cluster, _named("filling", FILLING_JOBS))


def lend(cluster: Cluster) -> None:
    """After `fill`, adds a node with a non-exclusive label, where the containers that were lacking go."""
    # Preemption would take the lent containers back every few seconds, and the load would never settle.
    cluster.change_queue("east", "update", "root.prod.train", {"disable_preemption": "true"})
    size = cluster.options.layout("east").nodes[0].size
    cluster.add_node("east", Node(size, LENDING_LABEL, lends=True))
    served = [replace(job, granted=job.application.containers) for job in FILLING_JOBS]
    _await_metrics(cluster, _named("filling", served))


def _named(prefix: str, load: list[Job]) -> dict[str, Job]:
    return {f"{prefix}-{number}": job for number, job in enumerate(load)}


def submit_in_turn(cluster: Cluster, load: dict[str, Job]) -> None:
    """Each job has its containers before the next is submitted. The metrics may lag."""
    submitted = {}
    for name, job in load.items():
        if job.sub_cluster == "south" and job.granted == 0:
            # The Fair Scheduler works out the shares, and so the AM limits, twice a second.
            time.sleep(1.5)
        cluster.add_load(job.sub_cluster, name, job.application)
        submitted[name] = job
        await_grants(cluster, submitted)


def _submit(cluster: Cluster, load: dict[str, Job]) -> None:
    submit_in_turn(cluster, load)
    _await_metrics(cluster, load)


def _await_metrics(cluster: Cluster, load: dict[str, Job]) -> None:
    await_grants(cluster, load)
    time.sleep(1 + 2 * cluster.options.metrics_period)
    await_grants(cluster, load, seconds=0)


def await_grants(cluster: Cluster, load: dict[str, Job], seconds: float = 60) -> None:
    def differences() -> list[str]:
        held = {one["name"]: max(one["runningContainers"], 0) for one in cluster.reports().values()}
        return [
            f"{name} holds {held.get(name)} containers and not {job.granted}"
            for name, job in load.items()
            if held.get(name) != job.granted
        ]

    try:
        wait_for("the load to settle", lambda: not differences(), seconds)
    except ClusterError as error:
        raise ClusterError("; ".join([str(error), *differences()])) from None
